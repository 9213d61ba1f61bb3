/** The methods, their parameters and what their runs can do. */
import { useApi } from "./hooks";
import { get } from "./requests";

export interface Field {
  title: string;
  description: string;
  default: unknown;
  type?: string;
  enum?: string[];
  anyOf?: { enum?: string[] }[];
  stage?: string;
}

export interface Method {
  title: string;
  description: string;
  properties: Record<string, Field>;
  layers: string[];
  abilities: ("clusters" | "history" | "branches" | "applies" | "cut")[];
}

let asked: Promise<Record<string, Method>> | undefined;

function read(url: string) {
  asked ??= get(url);
  asked.catch(() => (asked = undefined));
  return asked;
}

export const useMethods = () => useApi("/methods", { read });
