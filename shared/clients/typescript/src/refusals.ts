import type { Refused, Verdict } from "./values.js";

const MOST = 10_000;

/** Refusals of rate calls, remembered by the call's text for as long as Ration says, which is a second at most. */
export class Refusals {
  readonly #known = new Map<string, { refusal: Refused<Verdict>; until: number }>();

  recall(call: string): Refused<Verdict> | undefined {
    const known = this.#known.size > 0 ? this.#known.get(call) : undefined;
    if (!known) return undefined;
    if (performance.now() < known.until) return { ...known.refusal };
    this.#known.delete(call);
    return undefined;
  }

  remember(call: string, refusal: Refused<Verdict>, askedAt: number): void {
    if (!refusal.rememberMillis) return;
    if (this.#known.size >= MOST) this.forget();
    this.#known.set(call, { refusal: { ...refusal }, until: askedAt + refusal.rememberMillis });
  }

  forget(): void {
    this.#known.clear();
  }
}
