/** Stand-ins for GitHub Enterprise Server and GitLab, written from their REST API documents. Each has one repository. */
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Answer, type Call, need, Refusal, StandIn } from "./stand-in";

export const PATH = "conf/capacity scheduler.xml";
const TOKEN = "token-for-tests";

const sha1 = (text: string): string => createHash("sha1").update(text).digest("hex");
const base64 = (text: string): string => Buffer.from(text).toString("base64");

interface Commit {
  id: string;
  text: string;
  parent?: string;
  author?: string;
  message?: string;
}

interface Request {
  from: string;
  title: string;
  description: string;
  state: "open" | "closed" | "merged";
}

type Fields = Record<string, string>;

export abstract class Forge extends StandIn {
  readonly branches = new Map<string, Commit>();
  readonly requests: Request[] = [];
  private readonly commits: Commit[] = [];
  protected abstract readonly repository: string;
  protected abstract readonly root: string;

  constructor(text: string) {
    super();
    this.commit("main", { text });
  }

  flags(scratch: string, token = TOKEN): string[] {
    const file = join(scratch, "forge.token");
    writeFileSync(file, `${token}\n`);
    return ["--git-url", `${this.url}/${this.repository}`, "--git-path", PATH, "--git-token-file", file];
  }

  merge(number: number): void {
    this.requests[number - 1].state = "merged";
    this.commit("main", { text: this.tip(this.requests[number - 1].from).text });
  }

  commit(branch: string, commit: Omit<Commit, "id">): void {
    this.commits.push({ ...commit, id: sha1(`${this.commits.length}`) });
    this.branches.set(branch, this.commits[this.commits.length - 1]);
  }

  /** `route` is the method, and the path beneath the repository as it was sent. */
  protected abstract route(route: string, query: URLSearchParams, body: Fields): Answer;

  protected answer({ method, path, query, headers, body }: Call): Answer {
    need(path.startsWith(this.root) && headers["user-agent"], 404, "Not Found");
    need(headers.authorization === `Bearer ${TOKEN}`, 401, "Bad credentials");
    need(!body || headers["content-type"] === "application/json", 415, "Unsupported Media Type");
    if (path === this.root) return [200, { default_branch: "main" }];
    return this.route(`${method} ${path.slice(this.root.length)}`, query, JSON.parse(body || "{}") as Fields);
  }

  protected tip(branch: string): Commit {
    return need(this.branches.get(branch), 404, "Branch Not Found");
  }

  protected at(id: string | null): Commit {
    return need(
      this.commits.find((commit) => commit.id === id),
      404,
      "No commit found",
    );
  }

  protected withBlob(id: string): Commit {
    return need(
      this.commits.find((commit) => sha1(commit.text) === id),
      404,
      "Not Found",
    );
  }

  protected open(from: string, into: string, title: string, description: string): number {
    need(title && this.tip(from) !== this.tip(into), 422, "Validation Failed");
    return this.requests.push({ from, title, description, state: "open" });
  }

  protected numbersFrom(branch: string | undefined): number[] {
    return this.requests.flatMap(({ from }, index) => (from === branch ? [index + 1] : []));
  }
}

export class GitHub extends Forge {
  protected readonly repository = "platform/hadoop";
  protected readonly root = "/api/v3/repos/platform/hadoop";

  protected route(route: string, query: URLSearchParams, body: Fields): Answer {
    const [, last] = /\/([^/]*)$/.exec(route) ?? [];
    const contents = `/contents/${encodeURI(PATH)}`;
    if (route === `GET /git/ref/heads/${last}`) return [200, { object: { sha: this.tip(last).id } }];
    if (route === `DELETE /git/refs/heads/${last}`)
      return need(this.branches.delete(last), 422, "No reference") && [204];
    if (route === `GET /git/blobs/${last}`) return [200, this.blob(this.withBlob(last).text)];
    if (route === `GET ${contents}`) {
      const blob = this.blob(this.at(query.get("ref")).text);
      return [
        200,
        { ...blob, type: "file", path: PATH, ...(blob.size > 1 << 20 && { content: "", encoding: "none" }) },
      ];
    }
    if (route === "POST /git/refs") {
      const branch = need(/^refs\/heads\/(.+)/.exec(body.ref), 422, "Reference name is not well-formed")[1];
      need(!this.branches.has(branch), 422, "Reference already exists");
      this.branches.set(branch, this.at(body.sha));
      return [201, { ref: body.ref }];
    }
    if (route === `PUT ${contents}`) {
      const [parent, { name, email }] = [this.tip(body.branch), body.author as unknown as Fields];
      need(body.sha === sha1(parent.text), 409, `${PATH} does not match ${body.sha}`);
      need(body.message && name && email, 422, "Invalid request");
      const text = Buffer.from(body.content, "base64").toString();
      this.commit(body.branch, { text, parent: parent.id, author: `${name} <${email}>`, message: body.message });
      return [200, {}];
    }
    if (route === "POST /pulls") return [201, this.shown(this.open(body.head, body.base, body.title, body.body))];
    if (route === `GET /pulls/${last}`) return [200, this.shown(Number(last))];
    if (route !== "GET /pulls") throw new Refusal(404, "Not Found");
    return [200, this.numbersFrom(/^platform:(.*)/.exec(query.get("head") ?? "")?.[1]).map((one) => this.shown(one))];
  }

  private blob(text: string): { sha: string; size: number; encoding: string; content: string } {
    const content = base64(text).replaceAll(/.{60}/g, "$&\n");
    return { sha: sha1(text), size: Buffer.byteLength(text), encoding: "base64", content };
  }

  private shown(number: number): object {
    const { state } = need(this.requests.at(number - 1), 404, "Not Found");
    const merged_at = state === "merged" ? "2026-01-01T00:00:00Z" : null;
    return { number, state: state === "open" ? state : "closed", merged_at, html_url: `${this.url}/pull/${number}` };
  }
}

export class GitLab extends Forge {
  protected readonly repository = "data/platform/hadoop";
  protected readonly root = "/api/v4/projects/data%2Fplatform%2Fhadoop";

  protected route(route: string, query: URLSearchParams, body: Fields): Answer {
    const [, last] = /\/([^/]*)$/.exec(route) ?? [];
    if (route === `GET /repository/branches/${last}`) return [200, { commit: { id: this.tip(last).id } }];
    if (route === `DELETE /repository/branches/${last}`)
      return need(this.branches.delete(last), 404, "No branch") && [204];
    if (route === `GET /repository/files/${encodeURIComponent(PATH)}`) {
      const { text } = this.at(query.get("ref"));
      return [200, { blob_id: sha1(text), size: Buffer.byteLength(text), encoding: "base64", content: base64(text) }];
    }
    if (route === "POST /repository/commits") {
      const [action] = body.actions as unknown as Fields[];
      need(!this.branches.has(body.branch), 400, "A branch with that name already exists");
      need(body.commit_message && action.action === "update" && action.file_path === PATH, 400, "Invalid action");
      this.commit(body.branch, {
        text: Buffer.from(action.content, action.encoding === "base64" ? "base64" : "utf8").toString(),
        parent: this.at(body.start_sha).id,
        author: `${body.author_name} <${body.author_email}>`,
        message: body.commit_message,
      });
      return [201, {}];
    }
    if (route === "POST /merge_requests") {
      return [201, this.shown(this.open(body.source_branch, body.target_branch, body.title, body.description))];
    }
    if (route === `GET /merge_requests/${last}`) return [200, this.shown(Number(last))];
    if (route !== "GET /merge_requests") throw new Refusal(404, "404 Not Found");
    return [200, this.numbersFrom(query.get("source_branch") ?? "").map((one) => this.shown(one))];
  }

  private shown(iid: number): object {
    const { state } = need(this.requests.at(iid - 1), 404, "404 Not found");
    const web_url = `${this.url}/-/merge_requests/${iid}`;
    return { id: 1000 + iid, iid, state: state === "open" ? "opened" : state, web_url };
  }
}
