import { statSync } from 'node:fs';
import { entry, memo } from '../../model/memo';
import type { Group, PlacedCase, Plan, Unsolved } from '../../model/plan';
import { loadConfig, type ProjectConfig } from '../../project/config';
import { readPlanFile, type StoredPlan } from '../../project/plan-file';

export type Placement =
  | { readonly group: Group; readonly placed: PlacedCase }
  | { readonly unsolved: Unsolved };

const configs = new Map<string | undefined, ProjectConfig>();
const plans = new Map<string, { readonly version: string; readonly stored: StoredPlan | undefined }>();

export function configAt(path: string | undefined): ProjectConfig {
  return entry(configs, path, () => loadConfig(path));
}

/** The same object for as long as the file stays the same. */
export function storedPlan({ plan: path }: ProjectConfig): StoredPlan | undefined {
  const file = statSync(path, { throwIfNoEntry: false });
  const version = `${file?.ino} ${file?.size} ${file?.mtimeMs}`;
  if (plans.get(path)?.version !== version) plans.set(path, { version, stored: readPlanFile(path) });
  return plans.get(path)?.stored;
}

/** By case name. */
export const placementsOf: (plan: Plan) => ReadonlyMap<string, Placement> = memo(
  ({ groups, unsolved }) =>
    new Map<string, Placement>([
      ...groups.flatMap((group) => group.cases.map((placed) => [placed.name, { group, placed }] as const)),
      ...unsolved.map((each) => [each.name, { unsolved: each }] as const),
    ]),
);
