import assert from "node:assert/strict";
import { createHash, createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { awsSigner } from "../src/aws.js";
import { type Options, Ration } from "../src/index.js";
import { forEachEntry, stub } from "./stub.js";

const key = "a-key";
const demand = { subject: "user:ana", resource: "storage", amount: 5 };
const allowAll = forEachEntry(() => ({ allowed: true }));

test("a block and a callback release their hold when the work throws", async (t) => {
  const { url, requests } = await stub(t, () => ({ allowed: true }));
  const ration = new Ration({ url, key });
  await assert.rejects(async () => {
    await using hold = await ration.reserve({ ...demand, id: "a" });
    throw new Error(`${hold.id} failed`);
  }, /a failed/);
  await assert.rejects(
    ration.reserveRate({ user: "ana", id: "b" }, (hold) => assert.fail(`${hold.id} failed`)),
    /b failed/,
  );
  assert.deepEqual(
    requests.map(({ path }) => path),
    ["/quota/reserve", "/quota/reservations/a/release", "/rateLimit/reserve", "/rateLimit/reservations/b/release"],
  );
});

test("a call beyond the bound is unavailable at once, and there is room again afterwards", async (t) => {
  const ration = new Ration({ url: (await stub(t, allowAll)).url, key, maxCalls: 2 });
  const results = await Promise.all([1, 2, 3].map(() => ration.check(demand)));
  assert.deepEqual(
    results.map(({ outcome }) => outcome),
    ["allowed", "allowed", "unavailable"],
  );
  assert.ok((await ration.check(demand)).allowed);
});

test("calls that queue behind requests which hang all end, and so does one whose signer hangs", async (t) => {
  const { url } = await stub(t, () => undefined);
  const ration = new Ration({ url, key, timeoutMillis: 50 });
  const unsigned = new Ration({ url, signer: () => new Promise(() => {}), timeoutMillis: 50 });
  const calls = Array.from({ length: 2000 }, () => ration.rateLimit({ user: "ana" }));
  const results = await Promise.all([...calls, unsigned.check(demand)]);
  assert.ok(results.every(({ outcome }) => outcome === "unavailable"));
});

test("a call whose deadline has passed by its turn is not sent", async (t) => {
  const { url, requests } = await stub(t, allowAll);
  const ration = new Ration({ url, key, timeoutMillis: 60_000 });
  await ration.check(demand);
  const late = ration.consume(demand);
  const now = performance.now.bind(performance);
  t.mock.method(performance, "now", () => now() + 60_000);
  const result = await late;
  assert.ok(result.outcome === "unavailable" && !result.mayHaveArrived);
  await ration.check(demand);
  assert.ok(requests.every(({ path }) => path === "/quota/check"));
});

test("a burst of calls that share no request takes a bounded number of connections", async (t) => {
  const ports = new Set<unknown>();
  const { url } = await stub(t, (_, { socket }) => ports.add(socket.remotePort) && { allowed: true });
  const ration = new Ration({ url, key, timeoutMillis: 60_000 });
  const results = await Promise.all(Array.from({ length: 400 }, () => ration.free(demand)));
  assert.ok(results.every(({ allowed }) => allowed));
  assert.equal(ports.size, 256);
});

test("only the entries that met an outage are sent again, with their keys", async (t) => {
  const outage = { allowed: false, status: 503, code: "unavailable" };
  const { url, requests } = await stub(t, (body) =>
    requests.length === 1 ? [{ allowed: true }, outage] : allowAll(body),
  );
  const ration = new Ration({ url, key });
  const results = await Promise.all([ration.consume(demand), ration.consume(demand)]);
  assert.ok(results.every(({ allowed }) => allowed));
  const [first, second] = requests.map(({ body }) => JSON.parse(body));
  assert.deepEqual(second, [first[1]]);
  assert.notEqual(first[0].idempotencyKey, first[1].idempotencyKey);
});

test("what JSON cannot carry fails its own call, and is not sent", async (t) => {
  const { url, requests } = await stub(t, allowAll);
  const ration = new Ration({ url, key });
  const good = ration.check(demand);
  await assert.rejects(ration.check({ ...demand, amount: Number.NaN }), /amount: must be a whole number/);
  await assert.rejects(ration.rateLimit(undefined as never), /takes an object/);
  assert.ok((await good).allowed);
  assert.deepEqual(requests, [{ path: "/quota/check", body: JSON.stringify([demand]) }]);
});

test("an answer that is not Ration's is a mistake, and never a yes", async (t) => {
  const ration = new Ration({ url: (await stub(t, () => ({ hello: "world" }))).url, key });
  await assert.rejects(ration.rateLimit({ user: "ana" }), { code: "not-ration" });
  await assert.rejects(ration.reserve(demand), { code: "not-ration" });
});

test("an option that cannot work is named", () => {
  const wrong = { url: "localhost:8080", key: "", timeoutMillis: 0, maxCalls: 0, timeout: 5, signer: () => ({}) };
  for (const [name, value] of Object.entries(wrong)) {
    assert.throws(() => new Ration({ url: "http://127.0.0.1", key, [name]: value } as Options), new RegExp(name));
  }
  assert.throws(() => new Ration({ url: "http://ana:secret@127.0.0.1", key }), /url/);
});

test("a signed request carries the signature of what arrived", async (t) => {
  const sha = (text: string) => createHash("sha256").update(text).digest("hex");
  const hmac = (secret: Buffer, text: string) => createHmac("sha256", secret).update(text).digest();
  const { url } = await stub(t, (body, { method, url = "", headers }) => {
    const [, scope = "", names = "", given] =
      /id\/(.*), SignedHeaders=(.*), Signature=(.*)/.exec(`${headers.authorization}`) ?? [];
    const [path = "", query] = url.split("?");
    const signed = names.split(";").map((name) => `${name}:${headers[name]}\n`);
    const canonical = [method, path.replaceAll("%", "%25"), query, signed.join(""), names, sha(body)].join("\n");
    const summary = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha(canonical)].join("\n");
    const expected = [...scope.split("/"), summary].reduce(hmac, Buffer.from("AWS4secret")).toString("hex");
    return { allowed: given === expected && scope.includes("/eu-west-1/execute-api/") && names.includes("token") };
  });
  const signer = awsSigner("eu-west-1", () => ({ accessKeyId: "id", secretAccessKey: "secret", sessionToken: "t" }));
  const ration = new Ration({ url: `${url}/stage/`, signer });
  assert.ok((await ration.free(demand)).allowed);
  assert.ok((await ration.voidCredit({ subject: "user:ä b+c", id: "pay:1" })).allowed);
});

test("the package has the server's version", () => {
  const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");
  const server = /<version>(.*)<\/version>/.exec(read("../../../../../pom.xml"))?.[1];
  assert.equal(JSON.parse(read("../../package.json")).version, server);
});
