/** Where a newcomer clicks first: the demo's finished run of each method, by the question that it answers. */
import { useApi } from "../../api/hooks";
import { METHODS } from "../../api/methods";
import { isUnfinished, path, type Run } from "../../api/requests";

const QUESTIONS: Record<string, string> = {
  ib: "Which routes are there?",
  optics: "Which are dense, and what is noise?",
  linkage: "How do routes nest?",
  sammon: "Which trips are alike?",
  features: "What kinds of trip are there?",
  flows: "Where does traffic flow?",
  movements: "How do people get from here to there?",
  traclus: "Which stretches are shared?",
  traclass: "Which animal made this track?",
  companions: "Who travels together?",
};

const VIEWS: Record<string, string> = {
  movements: "?from=-3000,-700,-1700,700&to=1700,-700,3000,700&compare=1&hours=7-10&hours2=16-19",
};

export const isSample = (dataset: string) => dataset === "crossroads" || dataset.startsWith("demo-");

export function Tour() {
  const runs = useApi<Run[]>("/runs", { pollWhile: (all) => all.some(isUnfinished) }).value ?? [];
  return (
    <section class="panel tour" aria-label="Examples">
      <h2>New here? Open an example</h2>
      {Object.entries(QUESTIONS).map(([method, question]) => {
        const run = runs.find((one) => one.method === method && isSample(one.dataset));
        return (
          run && (
            <a href={path`/runs/${run.name}` + (VIEWS[method] ?? "")}>
              {question} <small class="quiet">{METHODS[method].title}</small>
            </a>
          )
        );
      })}
    </section>
  );
}
