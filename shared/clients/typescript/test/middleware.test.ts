import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import express, { type ErrorRequestHandler } from "express";
import { Hono } from "hono";
import { rateLimit as forExpress } from "../src/express.js";
import { rateLimit as forHono } from "../src/hono.js";
import { Ration } from "../src/index.js";
import { forEachEntry, serve, stub } from "./stub.js";

const minute = { name: "minute", limit: 5, window: 60, reset: 30 };
const ANSWERS: Record<string, object> = {
  ana: { ...minute, allowed: true, remaining: 4, retryAfter: 0 },
  bob: { ...minute, allowed: false, remaining: 0, retryAfter: 30 },
  outage: { allowed: false, status: 503, code: "unavailable" },
  mistake: { allowed: false, status: 404, code: "no-rule" },
};

type Start = (t: TestContext, ration: Ration, failOpen?: boolean) => Promise<(path: string) => Promise<Response>>;

const FRAMEWORKS: Record<string, Start> = {
  async Express(t, ration, failOpen) {
    const onError: ErrorRequestHandler = (error, _request, response, _next) => response.status(500).send(error.code);
    const app = express()
      .use(forExpress(ration, { call: ({ query }) => (query.user ? { user: `${query.user}` } : undefined), failOpen }))
      .get("/", (_, response) => response.send(`${response.locals.ration?.outcome}`))
      .use(onError);
    const url = await serve(t, app);
    return (path) => fetch(url + path);
  },
  async Hono(_, ration, failOpen) {
    const app = new Hono()
      .use(
        forHono(ration, { call: ({ req }) => (req.query("user") ? { user: req.query("user") } : undefined), failOpen }),
      )
      .get("/", (context) => new Response(`${context.get("ration")?.outcome}`))
      .onError((error, context) => context.text("code" in error ? `${error.code}` : "", 500));
    return async (path) => app.request(path);
  },
};

for (const [name, start] of Object.entries(FRAMEWORKS)) {
  const open = async (t: TestContext, failOpen?: boolean) => {
    const { url } = await stub(
      t,
      forEachEntry(({ user = "" }) => ANSWERS[user] ?? {}),
    );
    const get = await start(t, new Ration({ url, key: "a-key" }), failOpen);
    return async (user: string, ...headers: string[]) => {
      const response = await get(`/?user=${user}`);
      return [response.status, await response.text(), ...headers.map((header) => response.headers.get(header))];
    };
  };

  test(`${name} passes an allowed caller with the headers, and one that is not limited without`, async (t) => {
    const get = await open(t);
    assert.deepEqual(await get("ana", "RateLimit", "RateLimit-Policy"), [
      200,
      "allowed",
      '"minute";r=4;t=30',
      '"minute";q=5;w=60',
    ]);
    assert.deepEqual(await get("", "RateLimit"), [200, "undefined", null]);
  });

  test(`${name} answers 429 for a throttled caller`, async (t) => {
    const [status, body, wait, left, type] = await (await open(t))("bob", "Retry-After", "RateLimit", "Content-Type");
    assert.deepEqual(
      [status, JSON.parse(`${body}`).code, wait, left],
      [429, "rate-limited", "30", '"minute";r=0;t=30'],
    );
    assert.match(`${type}`, /^application\/problem\+json/);
  });

  test(`${name} lets requests through in an outage, marked, unless it is told not to`, async (t) => {
    assert.deepEqual(await (await open(t))("outage", "Ration-Unavailable"), [200, "unavailable", "true"]);
    assert.equal((await (await open(t, false))("outage"))[0], 503);
  });

  test(`${name} hands a mistake to the application's error handler`, async (t) => {
    assert.deepEqual(await (await open(t))("mistake"), [500, "no-rule"]);
  });
}
