"""Signs for API Gateway with SigV4. Needs the extra `aws`."""

from collections.abc import Mapping

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from ._http import Signer


def aws_signer(region: str, credentials: Credentials) -> Signer:
    """`credentials` are read for each request, so those of `boto3.Session().get_credentials()` renew themselves."""

    def sign(method: str, url: str, body: bytes) -> Mapping[str, str]:
        request = AWSRequest(method, url, data=body)
        SigV4Auth(credentials.get_frozen_credentials(), "execute-api", region).add_auth(request)
        return dict(request.headers.items())

    return sign
