import aws4 from "aws4";
import type { Signer } from "./connection.js";

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** Signs for API Gateway with SigV4. `credentials` is asked for each request; the AWS SDK's providers fit. */
export function awsSigner(region: string, credentials: () => AwsCredentials | Promise<AwsCredentials>): Signer {
  return async ({ method, url, body }) => {
    const headers = { "content-type": "application/json" };
    const request = { service: "execute-api", region, method, host: url.host, path: url.pathname + url.search };
    return aws4.sign({ ...request, headers, body }, await credentials()).headers as Record<string, string>;
  };
}
