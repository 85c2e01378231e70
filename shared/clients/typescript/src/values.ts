/** Seconds, or text such as `"90s"` or `"15m"`. */
export type Duration = number | string;

/** One resource, or several that pass or fail together. */
export type Amounts = { resource: string; amount?: number } | { items: Item[] };

export interface Item {
  resource: string;
  amount: number;
}

export type Demand = Amounts & { subject: string };

/** With a key of your own, a call that you repeat takes effect once. */
export interface Keyed {
  idempotencyKey?: string;
}

export interface Reserving {
  ttl?: Duration;
  id?: string;
}

export type Transfer = Amounts & { from: string; to: string };

export interface RateCall {
  user?: string;
  subject?: string;
  ip?: string;
  api?: string;
  labels?: Record<string, string>;
  cost?: number;
  force?: boolean;
}

export interface NewCredit {
  subject: string;
  resource: string;
  /** An amount, or a size such as `"15 GB"`. */
  amount: number | string;
  reason: string;
  id?: string;
  validUntil?: string;
  validFor?: Duration;
}

export interface Credit {
  id: string;
  subject: string;
  resource: string;
  amount: number;
  used: number;
  reserved: number;
  remaining: number;
  reason: string;
  validUntil: string | null;
}

export interface Standing {
  subject: string;
  resource: string;
  unit: "count" | "bytes";
  limit: number | null;
  used: number;
  reserved: number;
  remaining: number | null;
  available: number | null;
  limitedBy: string | null;
  /** What is left of its credits. */
  credit?: number;
  /** The part of `used` that credits paid. */
  fromCredit?: number;
  warning: number;
  state: "within" | "grace" | "enforced";
  graceEndsAt: string | null;
  resetsAt: string | null;
  degraded?: boolean;
}

/** The standing of the account that refused, or else of the subject. */
export interface Decision extends Standing {
  standings: Standing[];
  shortfall?: number;
  wouldRefuse?: boolean;
}

export interface Reservation {
  id: string;
  status: "held" | "committed" | "released" | "expired";
  expiresAt?: string | null;
}

export interface RateLimit {
  name: string;
  limit: number;
  remaining: number;
  by?: string;
  /** The period in seconds. A concurrency limit has none. */
  window?: number;
  /** Seconds until more is left. */
  reset?: number;
}

/** The figures are those of the limit that refused, or else of the one with least left. */
export interface Verdict extends Partial<Pick<RateLimit, "name" | "by" | "window" | "reset">> {
  limit: number | null;
  remaining: number | null;
  /** Seconds, rounded up. */
  retryAfter: number;
  /** How long a refusal may be repeated without asking. */
  rememberMillis?: number;
  limitedBy?: string;
  limits?: RateLimit[];
  wouldRefuse?: boolean;
  degraded?: boolean;
}

export type Allowed<T> = T & { outcome: "allowed"; allowed: true };

export type Refused<T> = T & { outcome: "refused"; allowed: false; code?: string };

/** Ration gave no answer. It says nothing about the limit. */
export interface Unavailable {
  outcome: "unavailable";
  allowed: false;
  detail: string;
  /** The call may have taken effect all the same. */
  mayHaveArrived: boolean;
}

/** What a call that no limit can refuse gives. */
export type Done<T> = Allowed<T> | Unavailable;

export type Decided<T, Refusal = T> = Done<T> | Refused<Refusal>;

/** A call that can never succeed, such as one with a wrong key, or for a resource with no policy. */
export class RationError extends Error {
  override readonly name = "RationError";

  constructor(
    /** The API's `code`. */
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}
