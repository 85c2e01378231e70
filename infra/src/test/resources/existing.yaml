# Everything that can be the user's own.
vpc:
  id: vpc-0123456789abcdef0
  cidr: 10.9.0.0/16
  subnets:
    - {id: subnet-0123456789abcdef1, zone: eu-west-1a}
    - {id: subnet-0123456789abcdef2, zone: eu-west-1b}
  endpoints: [dynamodb, secretsmanager, lambda, sns, ecr.api, ecr.dkr, s3, logs]
redis:
  url: rediss://ration@redis.example.com:6400
  passwordSecret: arn:aws:secretsmanager:eu-west-1:111122223333:secret:redis-AbC123
  securityGroup: sg-0123456789abcdef1
source:
  url: postgresql://ration@db.example.com/files?sslmode=verify-full
  passwordSecret: arn:aws:secretsmanager:eu-west-1:111122223333:secret:source-AbC123
  caSecret: arn:aws:secretsmanager:eu-west-1:111122223333:secret:ca-AbC123
  securityGroup: sg-0123456789abcdef2
server:
  certificateArn: arn:aws:acm:eu-west-1:111122223333:certificate/0123
  allowFrom: [10.9.0.0/16]
