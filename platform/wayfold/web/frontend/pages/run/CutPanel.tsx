/** The dendrogram, and saving its cut as a run. */
import { setParameter, useNumber } from "../../address";
import { useAction } from "../../api/hooks";
import { path, post, type Run, type Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { percent } from "../../format";
import { type History, retainedAt } from "../../history";
import { Problem } from "../../parts/states";
import { Dendrogram } from "../../plots/Dendrogram";

interface Props {
  run: Run;
  history: History;
  cut?: Schemas["Cut"];
  colours?: number[];
}

export function CutPanel({ run, history, cut, colours }: Props) {
  const [dragged, setDragged] = useNumber("clusters");
  const { act, busy, error } = useAction();
  const own = run.metrics.clusters;
  const count = Math.min(Math.max(Math.round(dragged ?? own), 1), history.leaves);
  const usual = Math.max(40, 2 * own);
  const width = Math.min(history.leaves, count > usual ? 2 * count : usual, 300);
  const painted = cut?.count === colours?.length ? cut?.clusters : [];
  const setCount = (clusters: number) => {
    setDragged(clusters === own ? null : clusters);
    setParameter("hide", null); // The clusters are numbered anew.
  };
  const save = () =>
    act(async () => {
      const saved = await post<Run>(path`/runs/${run.name}/cuts`, { clusters: count });
      location.assign(path`/runs/${saved.name}`);
    });
  return (
    <section class="panel tree">
      <header>
        <h2 title="Drag the line to cut the tree elsewhere">Cut</h2>
        <span class="quiet">keeps {percent(retainedAt(history, count))}</span>
        <input
          type="number"
          aria-label="Clusters in the cut"
          min={1}
          max={history.leaves}
          value={dragged ?? own}
          onChange={({ currentTarget }) => currentTarget.value && setCount(currentTarget.valueAsNumber)}
        />
        <button class="primary" disabled={dragged !== count || busy} onClick={save}>
          Save cut
        </button>
      </header>
      <div class="suggested quiet" role="group" aria-label="The best cuts">
        {run.suggested_cuts.some((one) => one.stands_out) ? "Best:" : "None stands out. Try"}
        {run.suggested_cuts.map(({ clusters, stands_out }) => (
          <button aria-pressed={clusters === count} onClick={() => setCount(clusters)}>
            {stands_out ? <b>{clusters}</b> : clusters}
          </button>
        ))}
      </div>
      <Problem error={error} />
      <Dendrogram
        history={history}
        width={width}
        count={count}
        colours={new Map(painted?.map(({ node, cluster }) => [node!, clusterColour(colours![cluster])]))}
        onCount={setCount}
      />
    </section>
  );
}
