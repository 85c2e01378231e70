import type { Request, RequestHandler } from "express";
import { type MiddlewareOptions, PROBLEM_TYPE, rule } from "./middleware.js";
import type { Ration } from "./ration.js";

/** Answers 429 for a throttled caller. Later handlers find the decision in `response.locals.ration`. */
export function rateLimit(ration: Ration, options: MiddlewareOptions<Request>): RequestHandler {
  return (request, response, next) => {
    rule(ration, options, request)
      .then(({ decision, headers, problem }) => {
        response.locals.ration = decision;
        response.set(headers);
        if (problem) response.status(problem.status).type(PROBLEM_TYPE).json(problem);
        else next();
      })
      .catch(next);
  };
}
