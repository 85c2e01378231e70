import type { Ration } from "./ration.js";
import type { Decided, RateCall, RateLimit, Verdict } from "./values.js";

export interface MiddlewareOptions<Request> {
  /** Who is calling what. A request for which it gives nothing is not limited. */
  call(request: Request): RateCall | undefined | Promise<RateCall | undefined>;
  /** Whether requests pass while Ration cannot be reached, as they do unless this is false. Otherwise they get 503. */
  failOpen?: boolean;
}

interface Ruling {
  decision?: Decided<Verdict>;
  headers: Record<string, string>;
  /** What to answer in place of the application. */
  problem?: { status: 429 | 503; title: string; code: string; retryAfter: number };
}

export const PROBLEM_TYPE = "application/problem+json";

/** The largest integer that a structured header can hold. */
const LARGEST = 999_999_999_999_999;

export async function rule<R>(ration: Ration, options: MiddlewareOptions<R>, request: R): Promise<Ruling> {
  const call = await options.call(request);
  if (!call) return { headers: {} };
  const decision = await ration.rateLimit(call);
  const headers = rateLimitHeaders(decision);
  if (decision.outcome === "refused") {
    const { retryAfter } = decision;
    return {
      decision,
      headers,
      problem: { status: 429, title: "Too Many Requests", code: "rate-limited", retryAfter },
    };
  }
  if (decision.allowed || options.failOpen !== false) return { decision, headers };
  const problem = { status: 503, title: "Service Unavailable", code: "unavailable", retryAfter: 1 } as const;
  return { decision, headers: { ...headers, "Retry-After": "1" }, problem };
}

/** The headers that Ration itself would send for what `rateLimit` gave, or the mark of an outage. */
export function rateLimitHeaders(decision: Decided<Verdict>): Record<string, string> {
  if (decision.outcome === "unavailable") return { "Ration-Unavailable": "true" };
  const limits = decision.limits ?? (decision.name === undefined ? [] : [decision as RateLimit]);
  if (limits.length === 0) return {};
  const items = (parameters: (limit: RateLimit) => string) =>
    limits
      .map((limit, place) => {
        const first = limits.findIndex(({ name }) => name === limit.name) === place;
        return `"${first ? limit.name : `${limit.name} by ${limit.by ?? "caller"}`}";${parameters(limit)}`;
      })
      .join(", ");
  return {
    RateLimit: items(({ remaining, reset }) => `r=${Math.min(remaining, LARGEST)};t=${reset}`),
    "RateLimit-Policy": items(
      ({ limit, window }) => `q=${Math.min(limit, LARGEST)};${window ? `w=${window}` : 'qu="concurrent-requests"'}`,
    ),
    ...(decision.allowed ? {} : { "Retry-After": `${decision.retryAfter}` }),
  };
}
