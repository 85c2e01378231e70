import { Connection, type Signer } from "./connection.js";
import { type Call, deliver, type Route, unavailable } from "./delivery.js";
import { Queue } from "./queue.js";
import { type Decided, RationError } from "./values.js";

export type Options = {
  url: string | URL;
  /** The deadline of each call, with its waits and repeats. 2,000 unless given. */
  timeoutMillis?: number;
  /** How many calls may be waiting or under way. A further one is unavailable at once. 10,000 unless given. */
  maxCalls?: number;
} & ({ key: string; signer?: undefined } | { signer: Signer; key?: undefined });

/** Gives each call its deadline and its place in a request. */
export class Transport {
  readonly #queues = new Map<Route, Queue>();
  readonly #connection: Connection;
  readonly #timeoutMillis: number;
  readonly #maxCalls: number;
  #calls = 0;

  constructor({ url, key, signer, timeoutMillis = 2000, maxCalls = 10_000, ...unknown }: Options) {
    insist(Object.keys(unknown).length === 0, `There is no option ${Object.keys(unknown)}`);
    insist(/^https?:\/\/[^/?#@]+(\/[^?#]*)?$/.test(`${url}`), "url must be an http or https address");
    insist((key === undefined) !== (signer === undefined), "Give either a key or a signer");
    insist(key === undefined || /^[ -~]+$/.test(key.trim()), "key must be one line of printable ASCII, and not empty");
    insist(timeoutMillis > 0 && timeoutMillis < 2 ** 31, "timeoutMillis must be above 0, and under 2^31");
    insist(maxCalls >= 1, "maxCalls must be at least 1");
    this.#connection = new Connection(new URL(url), signer ?? { authorization: `Bearer ${key?.trim()}` });
    this.#timeoutMillis = timeoutMillis;
    this.#maxCalls = maxCalls;
  }

  /** For a request of its own that is safe to repeat. */
  async request<T, R = T>(method: string, path: string, fields?: object): Promise<Decided<T, R>> {
    return this.send({ method, path, shared: false, repeatable: true }, fields ? encode(fields) : "");
  }

  send<T, R = T>(route: Route, body: string): Promise<Decided<T, R>> {
    if (this.#calls >= this.#maxCalls) {
      return Promise.resolve(unavailable(`${this.#calls} calls are waiting for Ration already`, false));
    }
    this.#calls++;
    return new Promise((resolve, reject) => {
      const call: Call = {
        body,
        deadline: performance.now() + this.#timeoutMillis,
        mayHaveArrived: false,
        resolve: (result) => {
          this.#calls--;
          resolve(result as Decided<T, R>);
        },
        reject: (mistake) => {
          this.#calls--;
          reject(mistake);
        },
      };
      if (route.shared) this.#queueOf(route).add(call);
      else void deliver(this.#connection, route, [call]);
    });
  }

  #queueOf(route: Route): Queue {
    let queue = this.#queues.get(route);
    if (!queue) {
      queue = new Queue((calls) => deliver(this.#connection, route, calls), this.#timeoutMillis);
      this.#queues.set(route, queue);
    }
    return queue;
  }
}

export function encode(fields: object): string {
  const body: string | undefined = JSON.stringify(fields);
  insist(body?.[0] === "{", "A call takes an object");
  // JSON writes NaN and Infinity as null, which would stand for the default amount.
  if (body.includes(":null")) {
    JSON.stringify(fields, (name, value) => {
      insist(typeof value !== "number" || Number.isFinite(value), `${name}: must be a whole number`);
      return value;
    });
  }
  return body;
}

function insist(condition: boolean, detail: string): asserts condition {
  if (!condition) throw new RationError("invalid", detail);
}
