import { entry } from '../../model/memo';

/** A place in the application's code that reports to the runtime. */
export interface Site {
  readonly id: number;
  readonly file: string;
  readonly line: number;
  readonly text: string;
  /**
   * A `condition` has two branches, and so has the `null test` of `??` or `?.`. A `block`, such as a function or a
   * loop's body, is one, and so is a `catch`.
   */
  readonly kind: 'condition' | 'null test' | 'block' | 'catch' | 'operation';
  /** The site of the function around it. */
  readonly owner: number | undefined;
}

/** Every site of the files that have been instrumented, by id. */
export const SITES: Site[] = [];

const parts = new Map<string, number>();

/** A site of its own, on the same line, for something that a query has loaded along with its rows. */
export function siteWithin(outer: number, part: string): number {
  const id = SITES.length;
  return entry(
    parts,
    `${outer} ${part}`,
    () => SITES.push({ ...(SITES[outer] as Site), id, kind: 'operation' }) - 1,
  );
}

export interface Branch {
  readonly site: Site;
  readonly side: boolean;
  readonly feature: string;
}

export function branchFeature(site: number, side: boolean): string {
  return `branch ${site} ${side}`;
}

export function isTwoWay({ kind }: Site): boolean {
  return kind === 'condition' || kind === 'null test';
}

export function isBranchFeature(feature: string): boolean {
  return feature.startsWith('branch ');
}

/** The branches of the functions that were entered, if `reached` are the features of some runs. */
export function branchesAround(reached: ReadonlySet<string>): Branch[] {
  const isEntered = (id: number | undefined): boolean =>
    id !== undefined && reached.has(branchFeature(id, true));
  return SITES.filter(
    ({ id, kind, owner }) => kind !== 'operation' && (isEntered(owner) || isEntered(id)),
  ).flatMap((site) =>
    (isTwoWay(site) ? [true, false] : [true]).map((side) => ({
      site,
      side,
      feature: branchFeature(site.id, side),
    })),
  );
}
