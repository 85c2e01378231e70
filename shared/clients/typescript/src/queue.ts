import type { Call } from "./delivery.js";

const MOST_REQUESTS = 4;
const MOST_ENTRIES = 128;

/** No call of this length can make a request too large. A longer one goes alone. */
const LONGEST_SHARED = 1000;

/** The calls of one route. Those that wait at the same moment share a request, and none waits for company. */
export class Queue {
  readonly #waiting: Call[] = [];
  readonly #deliver: (calls: Call[]) => Promise<void>;
  readonly #spreadMillis: number;
  #requests = 0;
  #due = false;

  constructor(deliver: (calls: Call[]) => Promise<void>, timeoutMillis: number) {
    this.#deliver = deliver;
    this.#spreadMillis = timeoutMillis / 10;
  }

  add(call: Call): void {
    this.#waiting.push(call);
    this.#sendSoon();
  }

  /** At the end of this turn of the event loop, when all who were woken in it have made their calls. */
  #sendSoon(): void {
    if (this.#due || this.#requests === MOST_REQUESTS || this.#waiting.length === 0) return;
    this.#due = true;
    setImmediate(() => {
      this.#due = false;
      while (this.#requests < MOST_REQUESTS && this.#waiting[0]) {
        this.#requests++;
        void this.#deliver(this.#take(this.#waiting[0])).then(() => {
          this.#requests--;
          this.#sendSoon();
        });
      }
    });
  }

  /**
   * A request ends by the deadline of its first call, so it takes only calls whose own is little later. Those that
   * wait need no timer: every request under way ends before their deadlines.
   */
  #take(first: Call): Call[] {
    const end = this.#waiting.findIndex(
      (call, place) =>
        place === MOST_ENTRIES ||
        call.body.length > LONGEST_SHARED ||
        call.deadline > first.deadline + this.#spreadMillis,
    );
    return this.#waiting.splice(0, end < 0 ? this.#waiting.length : Math.max(1, end));
  }
}
