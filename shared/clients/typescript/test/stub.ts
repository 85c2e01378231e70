import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";

/** Serves on a free loopback port until the test ends, and gives the address. */
export async function serve(test: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Stands in for Ration, for what a real one cannot be made to do at will. Where `answer` gives nothing, it hangs. */
export async function stub(test: TestContext, answer: (body: string, request: IncomingMessage) => unknown) {
  const requests: { path: string | undefined; body: string }[] = [];
  const url = await serve(test, async (request, response) => {
    const body = await text(request);
    requests.push({ path: request.url, body });
    const reply = answer(body, request);
    if (reply) response.end(JSON.stringify(reply));
  });
  return { url, requests };
}

export function forEachEntry(answer: (entry: Record<string, string>) => object): (body: string) => object[] {
  return (body) => JSON.parse(body).map(answer);
}
