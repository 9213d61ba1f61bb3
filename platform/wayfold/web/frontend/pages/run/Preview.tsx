/** A forced merge before and after, and keeping it as a branch. */
import { useEffect, useRef } from "preact/hooks";
import { leaveFor, setParameter } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { isUnfinished, path, post, type Run, type Schemas, withQuery } from "../../api/requests";
import { derivation, whole } from "../../format";
import { RunMap } from "../../map/RunMap";
import { Scores } from "../../parts/runs";
import { Awaiting, Problem, State } from "../../parts/states";

export function Preview({ parent, name }: { parent: Run; name: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const loaded = useApi<Run>(path`/runs/${name}`, { pollWhile: isUnfinished });
  const { act, busy, error } = useAction();
  const run = loaded.value;
  const done = run?.state === "done";
  const compared = useApi<Schemas["Comparison"]>(
    done ? withQuery("/comparison", { first: parent.name, second: name }) : null,
  ).value;
  useEffect(() => dialog.current!.showModal(), []);

  function close() {
    if (run && isUnfinished(run)) act(() => post(path`/runs/${name}/cancel`));
    setParameter("preview", null);
  }

  const keep = () =>
    act(async () => {
      const kept = await post<Run>(path`/runs/${name}/keep`);
      setParameter("preview", null);
      leaveFor(path`/runs/${kept.name}`);
    });
  return (
    <dialog class="preview" ref={dialog} onClose={close} aria-label="Preview">
      <header>
        <h2>Preview{run && `: ${derivation(run)}`}</h2>
        <p role="status">
          {compared &&
            (compared.moved.length
              ? `${whole(compared.moved.length)} of ${whole(compared.trajectories)} trajectories change cluster.`
              : "The clusters are unchanged.")}
        </p>
        <button onClick={() => dialog.current!.close()}>Discard</button>
        <button class="primary" disabled={!done || busy} onClick={keep}>
          Keep
        </button>
      </header>
      <Problem error={error ?? run?.error} />
      <div class="side-by-side">
        <section class="panel" aria-label="Before">
          <h3>Before: {parent.name}</h3>
          <RunMap run={parent} like={parent} cameraName="preview-view" />
          <Scores run={parent} />
        </section>
        <section class="panel" aria-label="After">
          <h3>After</h3>
          {done ? (
            <>
              <RunMap run={run} like={parent} cameraName="preview-view" />
              <Scores run={run} against={parent} />
            </>
          ) : run ? (
            <div class="awaiting map">
              <State work={run} />
            </div>
          ) : (
            <Awaiting for={[loaded]} class="map" />
          )}
        </section>
      </div>
    </dialog>
  );
}
