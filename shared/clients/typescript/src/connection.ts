import http from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { RationError } from "./values.js";

/** Gives the headers that prove who is calling. It is asked again for each attempt. */
export type Signer = (request: {
  method: string;
  url: URL;
  body: string;
}) => Record<string, string> | Promise<Record<string, string>>;

export type Reply = { status: number; text: string } | { failure: string; mayHaveArrived: boolean };

/** Gateways drop idle connections in silence, and a rate call that is lost on one could not be repeated. */
const IDLE_MILLIS = 4000;

/** A burst of calls that share no request must not use up the process's files. */
const MOST_CONNECTIONS = 256;

/** Makes single attempts at a request, on connections that it keeps. */
export class Connection {
  readonly #url: string;
  readonly #secure: boolean;
  readonly #prefix: string;
  readonly #options: http.RequestOptions;
  readonly #proof: Signer | Record<string, string>;

  constructor(url: URL, proof: Signer | Record<string, string>) {
    this.#secure = url.protocol === "https:";
    this.#prefix = url.pathname.replace(/\/+$/, "");
    this.#url = url.origin + this.#prefix;
    const { hostname, port } = urlToHttpOptions(url);
    const { Agent } = this.#secure ? https : http;
    const agent = new Agent({ keepAlive: true, timeout: IDLE_MILLIS, maxSockets: MOST_CONNECTIONS });
    this.#options = { hostname, port, agent };
    this.#proof = proof;
  }

  send(method: string, path: string, body: string, deadline: number): Promise<Reply> {
    return new Promise((resolve, reject) => {
      let request: http.ClientRequest | undefined;
      let mayHaveArrived = false;
      let timedOut = false;
      const fail = (cause: string) => {
        clearTimeout(timer);
        resolve({ failure: `${this.#url}: ${cause}`, mayHaveArrived });
      };
      const timer = setTimeout(
        () => {
          timedOut = true;
          fail("no answer in time");
          request?.destroy();
        },
        Math.ceil(Math.max(0, deadline - performance.now())),
      );
      const broken = (error: NodeJS.ErrnoException) => fail(error.message || String(error.code));
      const start = (proof: Record<string, string>) => {
        // With no time left to hear the answer, it would be counted and yet be unavailable.
        if (timedOut || performance.now() >= deadline) return;
        const headers = { "content-type": "application/json", prefer: "shared", ...proof };
        request = (this.#secure ? https : http).request({
          ...this.#options,
          method,
          path: this.#prefix + path,
          headers,
        });
        request.on("error", broken).on("socket", (socket) => {
          mayHaveArrived = !socket.connecting;
          if (mayHaveArrived) return;
          socket.once(this.#secure ? "secureConnect" : "connect", () => {
            mayHaveArrived = true;
          });
        });
        request.on("response", (response) => {
          const chunks: Buffer[] = [];
          response.on("error", broken).on("data", (chunk) => chunks.push(chunk));
          response.on("end", () => {
            clearTimeout(timer);
            resolve({ status: response.statusCode ?? 0, text: Buffer.concat(chunks).toString() });
          });
        });
        request.end(body);
      };
      this.#prove(method, path, body)
        .then(start)
        .catch((cause) => {
          clearTimeout(timer);
          reject(new RationError("no-credentials", `The request could not be signed: ${cause}`));
        });
    });
  }

  async #prove(method: string, path: string, body: string): Promise<Record<string, string>> {
    const proof = this.#proof;
    return typeof proof === "function" ? proof({ method, url: new URL(this.#url + path), body }) : proof;
  }
}
