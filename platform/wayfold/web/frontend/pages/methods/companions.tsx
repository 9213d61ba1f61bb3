/** A run of companions: its groups, when they were together, and playback on the map. */
import { setParameter, useNumber } from "../../address";
import { useApi } from "../../api/hooks";
import { getPacked, path, type Run, withQuery } from "../../api/requests";
import { useRunShapes } from "../../map/shapes";
import { Awaiting } from "../../parts/states";
import "../companions/companions.css";
import { GroupList, useGroups } from "../companions/GroupList";
import { Player } from "../companions/Player";
import type { Film } from "../companions/positions";

function choose(group: number | null) {
  setParameter("group", group);
  for (const name of ["view", "t"]) setParameter(name, null);
}

export default function Companions({ run }: { run: Run }) {
  const [group] = useNumber("group");
  const [shapes, listed] = [useRunShapes(run), useGroups(run)];
  const film = useApi<Film>(withQuery(path`/runs/${run.name}/playback`, { group }), { read: getPacked });
  const unit = shapes.value?.geographic === false ? "units" : "m";
  return (
    <div class="companions">
      <GroupList run={run} listed={listed} unit={unit} chosen={group} choose={choose} />
      {shapes.value && film.value && listed.value ? (
        <Player
          shapes={shapes.value}
          film={film.value}
          interval={run.parameters.interval as number}
          groups={listed.value.groups}
          paths={listed.paths}
          choose={choose}
        />
      ) : (
        <Awaiting for={[shapes, film, listed]} class="map" />
      )}
    </div>
  );
}
