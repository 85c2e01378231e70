import {
  type Decided,
  type Decision,
  type Done,
  type Duration,
  type Item,
  RationError,
  type Reservation,
  type Verdict,
} from "./values.js";

export type QuotaHold = Hold<Decision, Held & { force?: boolean }, Held & { ttl?: Duration }>;

export type RateHold = Hold<Verdict, { cost?: number }, { ttl: Duration }>;

type Held = { amount?: number; items?: Item[] };

type Extended<Answer> = Decided<Reservation, Partial<Answer>>;

type Send = (action: string, fields: object) => Promise<Decided<Reservation>>;

/** A reservation, if it was `allowed`. Unless it is committed, it releases itself on the way out of its block. */
export class Hold<Answer, Charge extends object, Extension extends object> implements AsyncDisposable {
  readonly allowed: boolean;
  readonly #send: Send;
  #onTheWayOut: (() => Promise<unknown>) | undefined;

  constructor(
    readonly id: string,
    readonly decision: Decided<Answer>,
    send: Send,
    mayBeHeld: boolean,
  ) {
    this.allowed = decision.allowed;
    this.#send = send;
    this.#onTheWayOut = mayBeHeld ? () => send("release", {}) : undefined;
  }

  /**
   * Charges all that is held, or the real amount. The work is done, so it is charged even if the hold has expired.
   * A commit that is unavailable is sent once more on the way out, in place of the release.
   */
  async commit(charge?: Charge): Promise<Done<Reservation>> {
    const commit = (fields: object) => this.#send("commit", fields);
    return this.#end(() => ifExpired(commit({ ...charge }), () => commit({ ...charge, force: true })));
  }

  async release(): Promise<Done<Reservation>> {
    return this.#end(() => this.#send("release", {}));
  }

  /** Gives the hold a new `ttl` from now, or raises it to a total. Refused over a limit, and once it has expired. */
  async extend(extension: Extension): Promise<Extended<Answer>> {
    this.#mustBeAllowed();
    const extended = this.#send("extend", extension) as Promise<Extended<Answer>>;
    return ifExpired(
      extended,
      async () => ({ outcome: "refused", allowed: false, code: "expired" }) as Extended<Answer>,
    );
  }

  /** Throws nothing, so as not to hide what ended the block. What it cannot release ends with its `ttl`. */
  async [Symbol.asyncDispose](): Promise<void> {
    const last = this.#onTheWayOut;
    this.#onTheWayOut = undefined;
    await last?.().catch(() => undefined);
  }

  async #end(end: () => Promise<Decided<Reservation>>): Promise<Done<Reservation>> {
    this.#mustBeAllowed();
    const before = this.#onTheWayOut;
    this.#onTheWayOut &&= end;
    try {
      const result = await end();
      if (result.allowed) this.#onTheWayOut = undefined;
      return result as Done<Reservation>;
    } catch (mistake) {
      this.#onTheWayOut &&= before;
      throw mistake;
    }
  }

  #mustBeAllowed(): void {
    if (!this.allowed) {
      throw new RationError("not-held", `The reservation was ${this.decision.outcome}. Ask allowed before the work`);
    }
  }
}

function ifExpired<T>(result: Promise<T>, instead: () => Promise<T>): Promise<T> {
  return result.catch((mistake) => {
    if (mistake instanceof RationError && mistake.code === "expired") return instead();
    throw mistake;
  });
}
