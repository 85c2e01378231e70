// Ration's client, and rate-limiter-flexible on ioredis, which pipelines unless a caller is alone.
import { createInterface } from "node:readline";
import Redis from "ioredis";
import { RateLimiterRedis } from "rate-limiter-flexible";
import { Ration } from "../../../shared/clients/typescript/dist/src/index.js";

const { RATION_URL, RATION_KEY, REDIS_URL, LIMIT } = process.env;
const ration = new Ration({ url: RATION_URL, key: RATION_KEY });
const stores = [false, true].map((enableAutoPipelining) => new Redis(REDIS_URL, { enableAutoPipelining }));
const [plain, pipelined] = stores.map(
  (storeClient) => new RateLimiterRedis({ storeClient, points: Number(LIMIT), duration: 86400 }),
);

const keysOf = (prefix, count) => Array.from({ length: count }, (_, place) => prefix + place);

async function run(operation, prefix, count, callers, _style, seconds) {
  const keys = keysOf(operation === "check" || operation === "consume" ? `project:${prefix}` : prefix, Number(count));
  const peer = callers === "1" ? plain : pipelined;
  const decide = {
    rate: (user) => ration.rateLimit({ user, api: "search" }),
    check: (subject) => ration.check({ subject, resource: "calls" }),
    consume: (subject) => ration.consume({ subject, resource: "calls" }),
    peer: (key) => peer.consume(key),
  }[operation];
  let calls = 0;
  let going = true;
  const start = process.hrtime.bigint();
  setTimeout(() => {
    going = false;
  }, seconds * 1000);
  const caller = async () => {
    while (going) {
      // The peer rejects what it refuses.
      const answer = await decide(keys[Math.floor(Math.random() * keys.length)]);
      if (answer.allowed === false || answer.degraded) throw new Error(JSON.stringify(answer));
      calls++;
    }
  };
  await Promise.all(Array.from({ length: Number(callers) }, caller));
  return `${calls} ${process.hrtime.bigint() - start}`;
}

async function counted(prefix, count) {
  const keys = keysOf(prefix, Number(count)).map((key) => plain.getKey(key));
  return (await stores[0].mget(keys)).reduce((sum, points) => sum + Number(points), 0);
}

for await (const line of createInterface({ input: process.stdin })) {
  const [order, ...words] = line.split(" ");
  console.log(`${await { run, counted }[order](...words)}`);
}
for (const store of stores) store.disconnect();
