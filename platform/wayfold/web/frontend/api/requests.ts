/** Calls to the JSON API. The types come from its OpenAPI description. */
import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Run = Schemas["Run"];
export type Dataset = Schemas["Dataset"];
export const isRun = (of: Run | Dataset): of is Run => "method" in of;
type Query = Record<string, string | number | boolean | null | undefined>;

/** A tagged template for paths whose parts are users' names: path`/runs/${name}`. */
export function path(texts: TemplateStringsArray, ...names: (string | number)[]): string {
  return String.raw(texts, ...names.map(encodeURIComponent));
}

export function withQuery(base: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${base}?${new URLSearchParams(given.map(([k, v]) => [k, String(v)]))}` : base;
}

/** The server or its database is away, and may be back soon. */
export class Outage extends Error {}

/** Send a request. A refusal throws an Error that carries the server's words. */
export async function send(url: string, init: RequestInit = {}): Promise<Response> {
  const csrf = document.querySelector<HTMLMetaElement>("meta[name=csrf-token]")!.content;
  const headers = { "X-CSRF-Token": csrf, ...init.headers };
  const response = await fetch(`/api${url}`, { ...init, headers }).catch(() => {
    throw new Outage("Wayfold did not answer. Check that it is running with `wayfold status`.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new (response.status === 503 ? Outage : Error)(problem.error);
}

export function sendJson(url: string, body: unknown): Promise<Response> {
  const headers = { "Content-Type": "application/json" };
  return send(url, { method: "POST", headers, body: JSON.stringify(body) });
}

export const get = async <T>(url: string): Promise<T> => (await send(url)).json();
export const post = async <T>(url: string, body: unknown = {}): Promise<T> =>
  (await sendJson(url, body)).json();

/** Read an answer of packed arrays: a length, a JSON header, then the arrays, each 8-byte aligned. */
export async function getPacked<T>(url: string): Promise<T> {
  const bytes = await (await send(url)).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const { arrays, ...fields } = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  let used = 4 + length;
  for (const [name, kind, size] of arrays) {
    used = Math.ceil(used / 8) * 8;
    fields[name] = new (kind === "int32" ? Int32Array : Float32Array)(bytes, used, size);
    used += fields[name].byteLength;
  }
  return fields;
}

export const isUnfinished = (work: { state: string }) => work.state === "queued" || work.state === "running";
