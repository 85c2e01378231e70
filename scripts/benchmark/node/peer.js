// rate-limiter-flexible behind bare Node. Arguments: port, Redis's URL, and "plain" or "pipelined".
// It answers GET /rateLimit/{user}/{api}; the API "exact" has a limit of 1,000 and any other has one out of reach.
const http = require('node:http');
const Redis = require('ioredis');
const { RateLimiterRedis } = require('rate-limiter-flexible');

const [port, url, setUp] = process.argv.slice(2);
const storeClient = new Redis(url, { enableAutoPipelining: setUp === 'pipelined' });
const limiter = (points) => new RateLimiterRedis({ storeClient, points, duration: 86400, keyPrefix: setUp });
const exact = limiter(1000);
const roomy = limiter(1e9);

function answer(response, status, result) {
  const body = `{"allowed":${status === 200},"remaining":${result.remainingPoints}}`;
  response.writeHead(status, { 'Content-Type': 'application/json', 'Content-Length': body.length });
  response.end(body);
}

http
  .createServer((request, response) => {
    const key = request.url.slice('/rateLimit/'.length);
    (key.endsWith('/exact') ? exact : roomy).consume(key).then(
      (result) => answer(response, 200, result),
      (refusal) => answer(response, refusal instanceof Error ? 500 : 429, refusal),
    );
  })
  .listen(Number(port), '127.0.0.1');
