/** How two runs differ: their parameters, their contingency table and the trajectories that moved. */
import { path, type Schemas, withQuery } from "../api/requests";
import { css, shade } from "../colours";
import { percent, score, text, whole } from "../format";

type Found = Schemas["Comparison"];
const [MOST_CLUSTERS, MOST_MOVES] = [40, 500];

function Contingency({ found }: { found: Found }) {
  const cells = new Map(found.contingency.map((cell) => [`${cell.first},${cell.second}`, cell]));
  const allRows = [...new Set(found.contingency.map(({ first }) => first))];
  // Matched clusters come first and in the same order, so that agreement lies on the diagonal.
  const byMatch = found.contingency.toSorted((a, b) => Number(b.matched) - Number(a.matched));
  const [rows, allColumns] = (["first", "second"] as const).map((side) => [
    ...new Set(byMatch.map((cell) => cell[side])),
  ]);
  const columns = allColumns.slice(0, MOST_CLUSTERS);
  const most = byMatch.reduce((sofar, cell) => Math.max(sofar, cell.trajectories), 0);
  return (
    <section class="panel">
      <h2>Contingency table</h2>
      <p class="quiet">
        Rows are clusters of {found.first} and columns those of {found.second}. Orange cells moved.
        {Math.max(allRows.length, allColumns.length) > MOST_CLUSTERS &&
          ` Only ${MOST_CLUSTERS} of each are shown.`}
      </p>
      <div class="scrolls">
        <table class="contingency">
          <tr>
            <td />
            {columns.map((column) => (
              <th scope="col">{column}</th>
            ))}
          </tr>
          {rows.slice(0, MOST_CLUSTERS).map((row) => (
            <tr>
              <th scope="row">{row}</th>
              {columns.map((column) => {
                const cell = cells.get(`${row},${column}`);
                const background =
                  cell && (cell.matched ? css(shade(0.15 + (0.3 * cell.trajectories) / most)) : "#fbd9a5");
                return <td style={{ background }}>{cell?.trajectories}</td>;
              })}
            </tr>
          ))}
        </table>
      </div>
    </section>
  );
}

export function Differences({ found }: { found: Found }) {
  const heads = (first: string) => (
    <thead>
      <tr>
        {[first, found.first, found.second].map((title) => (
          <th>{title}</th>
        ))}
      </tr>
    </thead>
  );
  return (
    <div class="differences">
      <section class="panel">
        <h2>Agreement</h2>
        <dl class="scores">
          {Object.entries({
            "In matched clusters": percent(found.agreement),
            ARI: score(found.ari),
            NMI: score(found.nmi),
          }).map(([title, value]) => (
            <div>
              <dt>{title}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <h2>Parameters that differ</h2>
        {Object.keys(found.parameters).length ? (
          <table aria-label="Parameters that differ">
            {heads("Parameter")}
            <tbody>
              {Object.entries(found.parameters).map(([name, pair]) => (
                <tr>
                  {[name, ...pair].map((value) => (
                    <td>{text(value) || "–"}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        ) : (
          <p class="quiet">None.</p>
        )}
      </section>
      <Contingency found={found} />
      <section class="panel">
        <h2>
          {whole(found.moved.length)} of {whole(found.trajectories)} trajectories moved
        </h2>
        <p class="quiet">
          Each run numbers its clusters by size, so a number may stay while the cluster changes.
        </p>
        {!!found.moved.length && (
          <div class="scrolls">
            <table aria-label="Trajectories that moved">
              {heads("Trajectory")}
              <tbody>
                {found.moved.slice(0, MOST_MOVES).map(({ trajectory, first, second }) => (
                  <tr>
                    <td>
                      <a href={withQuery(path`/runs/${found.second}`, { trajectory })}>{trajectory}</a>
                    </td>
                    <td>{first}</td>
                    <td>{second}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
        {found.moved.length > MOST_MOVES && (
          <p class="quiet">
            These are the first {MOST_MOVES}. <code>wayfold compare --json</code> lists all.
          </p>
        )}
      </section>
    </div>
  );
}
