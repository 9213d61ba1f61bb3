/** Numbers, times and parameters as text. */
import { METHODS } from "./api/methods";
import type { Run } from "./api/requests";

export const whole = (value: number) => value.toLocaleString("en-US");
export const score = (value: number | null | undefined) => (value == null ? "–" : value.toFixed(3));
export const percent = (share: number, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export const loss = (nats: number) =>
  nats === 0 ? "0" : nats < 0.001 ? nats.toExponential(2) : nats.toPrecision(3);
export const seconds = (value: number | null) => (value === null ? "–" : `${value.toFixed(2)} s`);
/** Three digits, or all those before the point. */
export const rounded = (value: number | null | undefined) =>
  value == null ? "–" : whole(Math.abs(value) >= 100 ? Math.round(value) : +value.toPrecision(3));
export function duration(value: number): string {
  const [size, unit] =
    value >= 172800 ? [86400, "d"] : value >= 7200 ? [3600, "h"] : value >= 120 ? [60, "min"] : [1, "s"];
  return `${rounded(value / size)} ${unit}`;
}
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${whole(count)} ${count === 1 ? one : many}`;
export const moment = (iso: string) => new Date(iso).toLocaleString("sv-SE", { timeZoneName: "short" });
export const text = (value: unknown) =>
  value == null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);

export function settings(parameters: Record<string, unknown>): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== null);
  return given
    .map(
      ([name, value]) =>
        `${name}=${typeof value === "number" && !Number.isInteger(value) ? +value.toPrecision(4) : text(value)}`,
    )
    .join(" ");
}

export function cutRule({ parameters: { clusters, retain } }: Run): string {
  return clusters
    ? counted(clusters as number, "cluster")
    : retain
      ? `keep ${percent(retain as number, 0)}`
      : "automatic";
}

/** The first few parameters that were given or chosen from the data, in the method's own order. */
function headline({ method, parameters }: Run): string {
  const notable = Object.entries(METHODS[method].properties).filter(
    ([name, field], place) => parameters[name] != null && (!place || parameters[name] !== field.default),
  );
  const shown = Object.fromEntries(notable.slice(0, 4).map(([name]) => [name, parameters[name]]));
  return (settings(shown) || "defaults") + (notable.length > 4 ? " …" : "");
}

/** What made a run from its parent. */
export function derivation(run: Run): string {
  if (run.kind === "apply") return `the model of ${run.parent}`;
  if (run.method !== "ib") return headline(run);
  const { step, merge } = run.parameters as { step?: number; merge?: number[] };
  if (merge) return `${merge.join(" + ")} forced at step ${step}`;
  const { attribute, bins, weighting } = run.parameters;
  const bandwidth = run.parameters.bandwidth ?? "automatic";
  const weighed = run.parameters.weigh_by === "object" ? ", each object weighing the same" : "";
  const summarised = run.metrics.leaves ? `, summarised into ${whole(run.metrics.leaves)} leaves` : "";
  return run.kind === "cut"
    ? cutRule(run) + summarised
    : `${attribute}, ${bins} bins, bandwidth ${bandwidth}, by ${weighting}${weighed}${summarised}`;
}

/** How a run stands to its parent, whose name follows. */
export const relation = ({ kind, within }: Run) =>
  kind !== "trial" ? `${kind} of` : within ? `trial within ${within.path} of` : "follow-up of";
export const kindOf = (run: Run) => (run.parent ? `${relation(run)} ${run.parent}` : run.kind);

/** What a finished run found, in a few words. */
export function outcome({ metrics }: Run): string {
  const scores = ["accuracy", "silhouette"].filter((name) => name in metrics);
  const count = ["cluster", "group", "route"].flatMap((one) =>
    `${one}s` in metrics ? counted(metrics[`${one}s`], one) : [],
  );
  return [...count, ...scores.map((name) => `${name} ${score(metrics[name])}`)].join(", ");
}

/** Each score's title and meaning. */
export const SCORES: Record<string, [string, string]> = {
  precision: ["Precision", "The mean share of a cluster that is of its matched class"],
  recall: ["Recall", "The mean share of a class that is in its matched cluster"],
  accuracy: ["Accuracy", "The share of trajectories whose cluster is matched to their class"],
  ari: ["ARI", "The adjusted Rand index against the labels"],
  nmi: ["NMI", "The normalised mutual information with the labels"],
  silhouette: [
    "Silhouette",
    "How well the clusters stand apart, under one distance for all runs. It needs no labels",
  ],
  retained: ["Retained", "The share of the run's information that the cut of the tree keeps"],
};
