import type { Context, MiddlewareHandler } from "hono";
import { type MiddlewareOptions, PROBLEM_TYPE, rule } from "./middleware.js";
import type { Ration } from "./ration.js";
import type { Decided, Verdict } from "./values.js";

declare module "hono" {
  interface ContextVariableMap {
    ration: Decided<Verdict> | undefined;
  }
}

/** Answers 429 for a throttled caller. Later handlers find the decision in `context.get("ration")`. */
export function rateLimit(ration: Ration, options: MiddlewareOptions<Context>): MiddlewareHandler {
  return async (context, next) => {
    const { decision, headers, problem } = await rule(ration, options, context);
    context.set("ration", decision);
    if (problem) return context.json(problem, problem.status, { ...headers, "Content-Type": PROBLEM_TYPE });
    await next();
    // Only now, since a handler may give a Response of its own.
    for (const [name, value] of Object.entries(headers)) context.header(name, value);
    return undefined;
  };
}
