/** One run: its progress while it runs, then its method's own view, in `methods/NAME.tsx`, and the tabs that all share. */
import type { ComponentType, JSX } from "preact";
import { useApi } from "../../api/hooks";
import { can, METHODS } from "../../api/methods";
import { isUnfinished, path, post, type Run, withQuery } from "../../api/requests";
import { Action } from "../../parts/Action";
import { Downloads } from "../../parts/Downloads";
import { Heading, Tabs } from "../../parts/layout";
import { Cancel, RunLink } from "../../parts/runs";
import { Scores } from "../../parts/scores";
import { Awaiting, Problem, State } from "../../parts/states";
import { Profiles } from "../clusters/Profiles";
import { summariesOf } from "../summaries";
import { Apply } from "./Apply";
import { Provenance } from "./Provenance";
import { Underway } from "./Underway";

// The bundler includes every file that this pattern matches.
const read = (method: string): Promise<{ default: ComponentType<{ run: Run }> }> =>
  import(`../methods/${method}.tsx`);

function OwnView({ run }: { run: Run }) {
  const own = useApi(run.method, { read });
  return own.value ? <own.value.default run={run} /> : <Awaiting for={[own]} class="layout" />;
}

function viewsOf(run: Run): Record<string, JSX.Element> {
  if (isUnfinished(run)) return { Map: <Underway run={run} /> };
  if (run.state !== "done") return {};
  const clustered = can(run.method, "clusters") && { Profiles: <Profiles run={run} />, ...summariesOf(run) };
  return { Map: <OwnView run={run} />, ...clustered };
}

/** What can be done with a finished run. */
function Uses({ run }: { run: Run }) {
  const clustered = can(run.method, "clusters");
  const hasRows = clustered || !!METHODS[run.method].layers.length;
  return (
    <>
      {can(run.method, "applies") && run.kind !== "preview" && <Apply run={run} />}
      {clustered && run.parent && run.kind !== "apply" && (
        <a class="button" href={`/compare?runs=${run.parent},${run.name}`}>
          Compare with parent
        </a>
      )}
      <Downloads from={hasRows ? path`/export/${run.name}` : null}>
        <a class="button" href={path`/api/runs/${run.name}/report`}>
          Report
        </a>
      </Downloads>
    </>
  );
}

export function RunPage({ name }: { name: string }) {
  const loaded = useApi<Run>(path`/runs/${name}`, { pollWhile: isUnfinished });
  const run = loaded.value;
  if (!run) return <Awaiting for={[loaded]} />;
  const done = run.state === "done";
  const remove = () => post("/delete", { names: [name] }).then(() => location.assign("/runs?deleted=1"));
  const about = (
    <>
      {METHODS[run.method].title} · {run.relation.replace(run.parent ?? "", "")}
      {run.parent && <RunLink name={run.parent} />} on{" "}
      <a href={withQuery("/", { dataset: run.dataset })}>{run.dataset}</a> · {run.summary}
    </>
  );
  return (
    <>
      <Heading
        title={
          <>
            {run.name} <State work={run} />
          </>
        }
        about={about}
      >
        {done && <Scores run={run} />}
      </Heading>
      <Problem error={run.error} />
      {run.metrics.scale_error > 0.1 && (
        <p class="quiet">
          The data spans so much of the Earth that its edges are stretched. Try one region at a time.
        </p>
      )}
      {isUnfinished(run) && run.estimate && <p class="quiet">{run.estimate}</p>}
      <Tabs views={{ ...viewsOf(run), Provenance: <Provenance run={run} key={run.state} /> }}>
        {done && <Uses run={run} />}
        {isUnfinished(run) ? (
          <Cancel of={path`/runs/${name}`} name={name} onDone={loaded.reload} />
        ) : (
          <Action does={remove}>Delete</Action>
        )}
      </Tabs>
    </>
  );
}
