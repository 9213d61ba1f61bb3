/** The methods, their parameters and what their runs can do. They come with the page. */

export interface Field {
  description: string;
  default: unknown;
  type?: string;
  enum?: string[];
  anyOf?: { enum?: string[] }[];
}

export interface Method {
  title: string;
  description: string;
  properties: Record<string, Field>;
  layers: string[];
  abilities: ("clusters" | "history" | "branches" | "applies" | "cut")[];
}

export const METHODS: Record<string, Method> = JSON.parse(document.querySelector("main")!.dataset.methods!);

/** What each method answers. */
export const QUESTIONS: Record<string, string | undefined> = {
  ib: "Which routes are there?",
  optics: "Which are dense, and what is noise?",
  linkage: "How do routes nest?",
  sammon: "Which trips are alike?",
  features: "What kinds of trip are there?",
  flows: "Where does traffic flow?",
  movements: "How do people get from here to there?",
  traclus: "Which stretches are shared?",
  traclass: "Which class is this track?",
  companions: "Who travels together?",
};

/** In the order of their questions, and then any others. */
export const METHOD_NAMES = Object.keys({ ...QUESTIONS, ...METHODS });

export const can = (method: string, ability: Method["abilities"][number]) =>
  METHODS[method].abilities.includes(ability);
