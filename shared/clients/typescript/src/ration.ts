import { randomUUID } from "node:crypto";
import type { Route } from "./delivery.js";
import { Hold, type QuotaHold, type RateHold } from "./hold.js";
import { Refusals } from "./refusals.js";
import { encode, type Options, Transport } from "./transport.js";
import type {
  Credit,
  Decided,
  Decision,
  Demand,
  Done,
  Keyed,
  NewCredit,
  RateCall,
  Reservation,
  Reserving,
  Standing,
  Transfer,
  Verdict,
} from "./values.js";

const RATE_LIMIT: Route = { method: "POST", path: "/rateLimit", shared: true, repeatable: false };
const CHECK: Route = { method: "POST", path: "/quota/check", shared: true, repeatable: true };
const CONSUME: Route = { method: "POST", path: "/quota/consume", shared: true, repeatable: true };

type Work<H, T> = (hold: H) => T | Promise<T>;

/** Make one for the process. A refusal and an outage are values, and only a mistake throws. */
export class Ration {
  readonly #refusals = new Refusals();
  readonly #transport: Transport;

  constructor(options: Options) {
    this.#transport = new Transport(options);
  }

  async rateLimit(call: RateCall): Promise<Decided<Verdict>> {
    const body = encode(call);
    const known = this.#refusals.recall(body);
    if (known) return known;
    const askedAt = performance.now();
    const verdict = await this.#transport.send<Verdict>(RATE_LIMIT, body);
    if (verdict.outcome === "refused") this.#refusals.remember(body, verdict, askedAt);
    return verdict;
  }

  /** Reserves an estimated `cost`, or a slot of a concurrency limit. Use it with `await using`, or pass the work. */
  reserveRate(call: RateCall & Reserving): Promise<RateHold>;
  reserveRate<T>(call: RateCall & Reserving, work: Work<RateHold, T>): Promise<T>;
  reserveRate<T>(call: RateCall & Reserving, work?: Work<RateHold, T>): Promise<RateHold | T> {
    return this.#reserve("/rateLimit", call, work);
  }

  /** Sets quota aside for work in progress. Use it with `await using`, or pass the work. */
  reserve(demand: Demand & Reserving): Promise<QuotaHold>;
  reserve<T>(demand: Demand & Reserving, work: Work<QuotaHold, T>): Promise<T>;
  reserve<T>(demand: Demand & Reserving, work?: Work<QuotaHold, T>): Promise<QuotaHold | T> {
    return this.#reserve("/quota", demand, work);
  }

  /** Decides, and counts nothing. */
  async check(demand: Demand): Promise<Decided<Decision>> {
    return withStanding(await this.#transport.send(CHECK, encode(demand)));
  }

  /** Decides and counts. */
  async consume(demand: Demand & Keyed): Promise<Decided<Decision>> {
    return withStanding(await this.#transport.send(CONSUME, encode(keyed(demand))));
  }

  /** Lowers a level, or refunds a charge of the open window. */
  free(demand: Demand & Keyed): Promise<Done<Decision>> {
    return this.#done("POST", "/quota/free", keyed(demand));
  }

  /** Moves a level's usage from one subject to another, all or nothing. */
  transfer(transfer: Transfer & Keyed): Promise<Decided<{ from: Standing; to: Standing }, Decision>> {
    return this.#transport.request("POST", "/quota/transfer", keyed(transfer));
  }

  usage({ subject }: { subject: string }): Promise<Done<{ usage: Standing[]; degraded?: boolean }>> {
    return this.#done("GET", `/quota/usage?${query(subject)}`);
  }

  /** Gives a balance that is spent once. With an `id` of your own, such as the payment's, it is given once. */
  credit(credit: NewCredit): Promise<Done<Credit>> {
    return this.#done("POST", "/quota/credits", { ...credit, id: credit.id ?? randomUUID() });
  }

  credits({ subject }: { subject: string }): Promise<Done<{ credits: Credit[] }>> {
    return this.#done("GET", `/quota/credits?${query(subject)}`);
  }

  /** Voids what is left of a credit. */
  voidCredit({ subject, id }: { subject: string; id: string }): Promise<Done<Credit>> {
    return this.#done("DELETE", `/quota/credits/${encodeURIComponent(id)}?${query(subject)}`);
  }

  #done<T>(method: string, path: string, fields?: object): Promise<Done<T>> {
    return this.#transport.request(method, path, fields) as Promise<Done<T>>;
  }

  async #reserve<A, C extends object, E extends object, T>(
    base: "/quota" | "/rateLimit",
    fields: Reserving,
    work: Work<Hold<A, C, E>, T> | undefined,
  ): Promise<Hold<A, C, E> | T> {
    const id = fields.id ?? randomUUID();
    const decision = await this.#transport.request<A>("POST", `${base}/reserve`, { ...fields, id });
    const send = async (action: string, body: object) => {
      const path = `${base}/reservations/${encodeURIComponent(id)}/${action}`;
      const result = await this.#transport.request<Reservation>("POST", path, body);
      if (base === "/rateLimit") this.#refusals.forget();
      return result;
    };
    // A caller who chose the id may reserve with it again, which a release would rule out.
    const stranded = decision.outcome === "unavailable" && decision.mayHaveArrived && id !== fields.id;
    const hold = new Hold<A, C, E>(id, decision, send, decision.allowed || stranded);
    if (!work) return hold;
    try {
      return await work(hold);
    } finally {
      await hold[Symbol.asyncDispose]();
    }
  }
}

/** In a shared request, an answer that allows has the subject's standing only as the first of its `standings`. */
function withStanding(decision: Decided<Decision>): Decided<Decision> {
  return decision.allowed ? Object.assign({}, decision.standings?.[0], decision) : decision;
}

function keyed(fields: Keyed): Keyed {
  // Several times as fast as a spread that is followed by a field.
  return Object.assign({}, fields, { idempotencyKey: fields.idempotencyKey ?? randomUUID() });
}

function query(subject: string): string {
  return `subject=${encodeURIComponent(subject ?? "")}`;
}
