/** What a run found, and how well. */
import type { Run } from "../api/requests";
import { counted, plural, score, titled, whole } from "../format";
import { Figures } from "./facts";

/** What the methods count, each as the singular of its metric. */
const COUNTS = ["corridor", "cluster", "class", "group", "route", "flow"];

/** Each score's title and meaning. */
export const SCORES: Record<string, [string, string]> = {
  precision: ["Precision", "The mean share of a cluster that is of its matched class"],
  recall: ["Recall", "The mean share of a class that is in its matched cluster"],
  accuracy: ["Accuracy", "The share of trajectories whose cluster or predicted class matches their label"],
  ari: ["ARI", "The adjusted Rand index against the labels"],
  nmi: ["NMI", "The normalised mutual information with the labels"],
  silhouette: [
    "Silhouette",
    "How well the clusters stand apart, under one distance for all runs. It needs no labels",
  ],
  retained: ["Retained", "The share of the run's information that the cut of the tree keeps"],
};

/** The first of `COUNTS` that a run has. */
export function findings({ metrics }: Run): [count: number, of: string] | undefined {
  const one = COUNTS.find((name) => plural(name) in metrics);
  return one ? [metrics[plural(one)], one] : undefined;
}

export function outcome(run: Run): string {
  const [found, scores] = [findings(run), ["accuracy", "silhouette"].filter((name) => name in run.metrics)];
  return [
    ...(found ? [counted(...found)] : []),
    ...scores.map((name) => `${name} ${score(run.metrics[name])}`),
  ].join(", ");
}

/** A run's scores in a row, with the change from another run's. */
export function Scores({ run, against }: { run: Run; against?: Run }) {
  const found = findings(run);
  const change = (name: string) => run.metrics[name] - (against?.metrics[name] ?? NaN);
  return (
    <Figures of={found ? { [titled(plural(found[1]))]: whole(found[0]) } : {}}>
      {Object.entries(SCORES)
        .filter(([name]) => name in run.metrics)
        .map(([name, [title, meaning]]) => (
          <div title={meaning} data-score={name}>
            <dt>{title}</dt>
            <dd>
              {score(run.metrics[name])}
              {Math.abs(change(name)) >= 0.0005 && (
                <small class={change(name) > 0 ? "better" : "worse"}>
                  {change(name) > 0 ? "▲" : "▼"} {score(Math.abs(change(name)))}
                </small>
              )}
            </dd>
          </div>
        ))}
    </Figures>
  );
}
