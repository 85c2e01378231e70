import { setTimeout as sleep } from "node:timers/promises";
import type { Connection, Reply } from "./connection.js";
import { type Decided, RationError, type Unavailable } from "./values.js";

export interface Route {
  method: string;
  path: string;
  /** Its calls go as one array. */
  shared: boolean;
  /** Its calls have ids or change nothing, so a repeat takes effect once. */
  repeatable: boolean;
}

export interface Call {
  body: string;
  deadline: number;
  mayHaveArrived: boolean;
  resolve(result: Decided<object>): void;
  reject(mistake: unknown): void;
}

interface Answer {
  outcome?: string;
  allowed?: boolean;
  status?: number | string;
  code?: string;
  detail?: string;
}

type Result = Decided<object> | RationError;

const ATTEMPTS = 3;
const FIRST_PAUSE_MILLIS = 50;

export function unavailable(detail: string, mayHaveArrived: boolean): Unavailable {
  return { outcome: "unavailable", allowed: false, detail, mayHaveArrived };
}

/** Sends calls in one request, and again those that got no answer, until it has settled them all. Never rejects. */
export async function deliver(connection: Connection, route: Route, calls: Call[]): Promise<void> {
  let open = calls;
  try {
    for (let attempt = 1; open[0]; attempt++) {
      const { deadline, body } = open[0];
      const text = route.shared ? `[${open.map((call) => call.body).join()}]` : body;
      const reply = await connection.send(route.method, route.path, text, deadline);
      if (open.length > 1 && isUnreadable(reply)) {
        await deliver(connection, route, open.slice(0, open.length >> 1));
        await deliver(connection, route, open.slice(open.length >> 1));
        return;
      }
      const results = read(reply, route, open.length);
      const pause = FIRST_PAUSE_MILLIS * 2 ** (attempt - 1) * (0.5 + Math.random() / 2);
      const last = attempt === ATTEMPTS || performance.now() + pause >= deadline;
      open = open.filter((call, place) => !settle(call, results(place), route, last));
      if (open.length > 0) await sleep(pause);
    }
  } catch (mistake) {
    for (const call of open) call.reject(mistake);
  }
}

/** One entry can make the whole array unreadable. Nothing was decided then, and halving finds that entry. */
function isUnreadable(reply: Reply): boolean {
  return "status" in reply && reply.status === 400 && parse(reply.text)?.code === "malformed-json";
}

function settle(call: Call, result: Result, route: Route, last: boolean): boolean {
  if (result instanceof RationError) {
    call.reject(result);
  } else if (result.outcome !== "unavailable") {
    call.resolve(result);
  } else {
    call.mayHaveArrived ||= result.mayHaveArrived;
    if (!last && (route.repeatable || !call.mayHaveArrived)) return false;
    call.resolve(unavailable(result.detail, call.mayHaveArrived));
  }
  return true;
}

/** Gives the result for each place in the request. */
function read(reply: Reply, route: Route, calls: number): (place: number) => Result {
  if ("failure" in reply) return () => unavailable(reply.failure, reply.mayHaveArrived);
  const body = parse(reply.text);
  if (reply.status >= 300) return () => judge(reply.status, body ?? {});
  if (!body || !fits(body, route, calls)) {
    return () => new RationError("not-ration", "The answer is not Ration's. Is the url its address?");
  }
  if (!route.shared) return () => judge(reply.status, body);
  return (place) => {
    const entry = (body as Answer[])[place] as Answer;
    return judge(typeof entry.status === "number" ? entry.status : 200, entry);
  };
}

function fits(body: Answer, route: Route, calls: number): boolean {
  if (route.shared) return Array.isArray(body) && body.length === calls && body.every(isDecision);
  return !route.path.endsWith("/reserve") || isDecision(body) || "id" in body;
}

function isDecision(answer: Answer | null): boolean {
  return typeof answer?.allowed === "boolean";
}

function judge(status: number, answer: Answer): Result {
  if (status < 300 || (status === 429 && answer.allowed === false)) {
    answer.allowed ??= true;
    answer.outcome = answer.allowed ? "allowed" : "refused";
    return answer as Decided<object>;
  }
  const detail = answer.detail ?? `HTTP ${status}`;
  // Any other 429 is a gateway's. Like a request that the server shed, it changed nothing.
  if (status === 429 || answer.code === "overloaded") return unavailable(detail, false);
  if (status >= 500 || status === 408 || answer.code === "in-progress") return unavailable(detail, true);
  return new RationError(answer.code ?? `http-${status}`, detail);
}

function parse(text: string): Answer | undefined {
  try {
    const body: unknown = JSON.parse(text);
    return typeof body === "object" && body !== null ? body : undefined;
  } catch {
    return undefined;
  }
}
