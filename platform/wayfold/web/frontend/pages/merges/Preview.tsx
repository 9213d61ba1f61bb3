/** A forced merge before and after, and keeping it as a branch. */
import { leaveFor, setParameter } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { isUnfinished, path, post, type Run, type Schemas, withQuery } from "../../api/requests";
import { may } from "../../api/roles";
import { whole } from "../../format";
import { RunMap } from "../../map/RunMap";
import { Action } from "../../parts/Action";
import { Dialog } from "../../parts/Dialog";
import { Panel } from "../../parts/layout";
import { Scores } from "../../parts/scores";
import { Awaiting, Empty, Problem, State } from "../../parts/states";

export function Preview({ parent, name }: { parent: Run; name: string }) {
  const loaded = useApi<Run>(path`/runs/${name}`, { pollWhile: isUnfinished });
  const { act } = useAction();
  const run = loaded.value;
  const done = run?.state === "done";
  const compared = useApi<Schemas["Comparison"]>(
    done ? withQuery("/comparison", { first: parent.name, second: name }) : null,
  ).value;

  function close() {
    if (run && isUnfinished(run) && may("analyst")) act(() => post(path`/runs/${name}/cancel`));
    setParameter("preview", null);
  }

  async function keep() {
    const kept = await post<Run>(path`/runs/${name}/keep`);
    setParameter("preview", null);
    leaveFor(path`/runs/${kept.name}`);
  }

  const verdict =
    compared &&
    (compared.moved.length
      ? `${whole(compared.moved.length)} of ${whole(compared.trajectories)} trajectories change cluster.`
      : "The clusters are unchanged.");
  return (
    <Dialog
      title={run ? `Preview: ${run.summary}` : "Preview"}
      class="wide"
      onClose={close}
      dismiss="Discard"
      tools={<p role="status">{verdict}</p>}
      proceed={
        <Action class="primary" disabled={!done} does={keep}>
          Keep
        </Action>
      }
    >
      <Problem error={run?.error} />
      <div class="side-by-side">
        <Panel title={`Before: ${parent.name}`} label="Before">
          <RunMap run={parent} like={parent} cameraName="preview-view" />
          <Scores run={parent} />
        </Panel>
        <Panel title="After" label="After">
          {done ? (
            <>
              <RunMap run={run} like={parent} cameraName="preview-view" />
              <Scores run={run} against={parent} />
            </>
          ) : run ? (
            <Empty class="map">
              <State work={run} />
            </Empty>
          ) : (
            <Awaiting for={[loaded]} class="map" />
          )}
        </Panel>
      </div>
    </Dialog>
  );
}
