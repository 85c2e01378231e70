// Makes the calls of scenarios.yaml. Each line read is a list of calls to make at once, and each line written their results.
import { createInterface } from "node:readline";
import { type Options, type QuotaHold, Ration, RationError, rateLimitHeaders } from "../src/index.js";

let ration: Ration;
let hold: QuotaHold;

async function run(call: string, fields: never): Promise<object> {
  switch (call) {
    case "open":
      ration = new Ration(fields as Options);
      return {};
    case "reserve":
    case "reserveRate":
      hold = await ration[call as "reserve"](fields);
      return hold.decision;
    case "commit":
    case "extend":
      return hold[call](fields);
    case "leave":
      await hold[Symbol.asyncDispose]();
      return {};
    case "rateLimit": {
      const decision = await ration.rateLimit(fields);
      return { ...decision, headers: rateLimitHeaders(decision) };
    }
    default:
      return ration[call as "check"](fields);
  }
}

function failed(mistake: unknown): object {
  if (mistake instanceof RationError) return { outcome: "error", code: mistake.code, detail: mistake.message };
  throw mistake;
}

for await (const line of createInterface({ input: process.stdin })) {
  const calls: { call: string; with: never }[] = JSON.parse(line);
  console.log(JSON.stringify(await Promise.all(calls.map((each) => run(each.call, each.with).catch(failed)))));
}
