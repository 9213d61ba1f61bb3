/** Where a newcomer clicks first: the demo's finished run of each method, by the question that it answers. */
import { useFlag } from "../../address";
import { useRuns } from "../../api/hooks";
import { METHOD_NAMES, METHODS, QUESTIONS } from "../../api/methods";
import { path } from "../../api/requests";
import { Panel } from "../../parts/layout";

const VIEWS: Record<string, string> = {
  movements: "?from=-3000,-700,-1700,700&to=1700,-700,3000,700&compare=1&hours=7-10&hours2=16-19",
};

export const isSample = (dataset: string) => dataset === "crossroads" || dataset.startsWith("demo-");

export function Tour() {
  const runs = useRuns("/runs").value ?? [];
  const [modelling] = useFlag("model");
  const links = METHOD_NAMES.flatMap((method) => {
    const run = runs.find((one) => one.method === method && isSample(one.dataset));
    return !run ? (
      []
    ) : (
      <a href={path`/runs/${run.name}` + (VIEWS[method] ?? "")}>
        {QUESTIONS[method]} <small class="quiet">{METHODS[method].title}</small>
      </a>
    );
  });
  if (!links.length || modelling) return null; // The form needs the room.
  return (
    <Panel title="New here? Open an example" label="Examples" class="tour">
      {links}
    </Panel>
  );
}
