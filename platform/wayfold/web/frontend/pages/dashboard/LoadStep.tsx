/** Step 1 of the dashboard: bringing in data, and splitting it into trips. */
import { useState } from "preact/hooks";
import type { Dataset, Schemas } from "../../api/requests";
import { counted } from "../../format";
import "../../styles/loading.css";
import { Dropped, Ledger, Notes } from "./loading/accounts";
import { PrepareDialog } from "./loading/PrepareDialog";
import { UploadDialog } from "./loading/UploadDialog";

interface Props {
  /** The dataset that is chosen now. */
  dataset?: Dataset;
  /** Call with the name of a dataset that has just been stored. */
  onLoaded: (name: string) => void;
}

type Stored = Schemas["Load"] | Schemas["Preparation"];

export function LoadStep({ dataset, onLoaded }: Props) {
  const [files, setFiles] = useState<File[]>([]);
  const [preparing, setPreparing] = useState(false);
  const [stored, setStored] = useState<Stored | null>(null);
  function close(result?: Stored) {
    setFiles([]);
    setPreparing(false);
    if (!result) return;
    setStored(result);
    onLoaded(result.name);
  }
  return (
    <>
      {stored && stored.name === dataset?.name && (
        <div class="stored" role="status">
          <b>
            Stored {counted(stored.trajectories, "trajectory", "trajectories")} of{" "}
            {counted(stored.points, "point")} as {stored.name}.
          </b>
          {"rejections" in stored ? (
            <>
              <Ledger read={stored.rows_read} rejections={stored.rejections} />
              <Notes notes={stored.notes} />
            </>
          ) : (
            <Dropped dropped={stored.dropped} />
          )}
        </div>
      )}
      {dataset && (
        <p class="row">
          <button onClick={() => setPreparing(true)}>
            {dataset.times === "absent" ? "Filter…" : "Split into trips…"}
          </button>
          <span class="quiet">Makes a new dataset from this one.</span>
        </p>
      )}
      <label class="drop">
        <input
          type="file"
          multiple
          aria-label="Files to load"
          onChange={({ currentTarget: input }) => {
            setFiles([...input.files!]);
            input.value = "";
          }}
        />
        <b>Drop files here, or click to choose</b>
        <span class="quiet">
          CSV, Excel, JSON, Parquet, GeoJSON, GeoPackage, Shapefile, GPX, KML and more. Pack a folder as a
          zip.
        </span>
      </label>
      {!!files.length && <UploadDialog files={files} onClose={close} />}
      {preparing && dataset && <PrepareDialog dataset={dataset} onClose={close} />}
    </>
  );
}
