/** The methods, their parameters and what their runs can do. They come with the page. */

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

export const METHODS: Record<string, Method> = JSON.parse(document.querySelector("main")!.dataset.methods!);
