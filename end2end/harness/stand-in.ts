/** What the stand-ins for other people's JSON APIs share. */
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Call {
  method: string;
  /** Still percent-encoded. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
}

export type Answer = [status: number, body?: unknown];

/** Thrown to answer with an error. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function need<T>(value: T, status: number, message: string): Exclude<NonNullable<T>, false> {
  if (!value) throw new Refusal(status, message);
  return value as Exclude<NonNullable<T>, false>;
}

export abstract class StandIn {
  url = "";
  /** Gets each call first. `proceed` carries the call out. With no answer, the connection is cut. */
  intercept: (call: Call, proceed: () => Answer) => Answer | undefined = (_, proceed) => proceed();

  private readonly server = createServer((request, response) => {
    void text(request).then((body) => {
      const { pathname: path, searchParams: query } = new URL(request.url ?? "", this.url);
      const call = { method: request.method ?? "", path, query, headers: request.headers, body };
      const answer = this.intercept(call, () => this.answerOrRefuse(call));
      if (answer) response.writeHead(answer[0]).end(JSON.stringify(answer[1]));
      else response.destroy();
    });
  });

  protected abstract answer(call: Call): Answer;

  async start(): Promise<this> {
    await new Promise<void>((resolve) => this.server.listen(0, "127.0.0.1", resolve));
    this.server.unref();
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  private answerOrRefuse(call: Call): Answer {
    try {
      return this.answer(call);
    } catch (error) {
      const status = error instanceof Refusal ? error.status : 500;
      return [status, { status, message: (error as Error).message }];
    }
  }
}
