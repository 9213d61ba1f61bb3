/** Step 1 of the dashboard: bringing in data, and splitting it into trips. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Dataset, Schemas } from "../../api/requests";
import { counted } from "../../format";
import { Dropped, Ledger, Notes, PREPARE_COMMAND } from "./accounts";
import { PrepareDialog } from "./PrepareDialog";
import { UploadDialog } from "./UploadDialog";
import "./loading.css";

interface Props {
  /** The dataset that is chosen now. */
  dataset?: Dataset;
  /** Call with the name of a dataset that has just been stored. */
  onLoaded: (name: string) => void;
  /** What stands before the button that prepares it. */
  children: ComponentChildren;
}

type Stored = Schemas["Load"] | Schemas["Preparation"];

export function LoadStep({ dataset, onLoaded, children }: Props) {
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
  const isAdvised =
    stored?.name === dataset?.name &&
    stored &&
    "notes" in stored &&
    stored.notes.some((note) => PREPARE_COMMAND.test(note));
  return (
    <>
      {stored && stored.name === dataset?.name && (
        <div class="stored" role="status">
          <b>
            Stored {counted(stored.trajectories, "trajectory")} of {counted(stored.points, "point")} as{" "}
            {stored.name}.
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
      <div class="row">
        {children}
        {dataset && (
          <button
            class={isAdvised ? "primary" : ""}
            title="Makes a new dataset from this one"
            onClick={() => setPreparing(true)}
          >
            {dataset.times === "absent" ? "Filter…" : "Split into trips…"}
          </button>
        )}
      </div>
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
