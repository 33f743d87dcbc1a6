import { searchesOf, type Case, type Model, type Search, type SetValue } from '../model/case';
import { requiredHits } from '../model/demands';
import { scopeOn, visitHits } from '../model/evaluate/hits';
import { readPlacements } from '../model/placements';
import type { Row } from '../model/state';
import type { SolveOptions } from '../plan/make-plan';
import { settingFor } from '../plan/session';

const hasVarying = ({ set }: Search): boolean => !!set?.some(({ varies }) => varies);

/**
 * The model with one value for each `set` that varies between runs: this run's, or for a case that has not changed,
 * the one that its row has in the stored plan.
 */
export function withVaryingValuesFixed(model: Model, options: SolveOptions): Model {
  const affected = model.cases.filter(({ steps }) => searchesOf(steps).some(hasVarying));
  if (affected.length === 0) return model;
  const reading = { ...settingFor(model, options), mode: 'strict' } as const;
  const unchanged = affected.filter(({ name }) => options.changed?.has(name) === false);
  const placements = readPlacements(
    options.previous?.groups ?? [],
    { ...model, cases: unchanged },
    reading.now,
  );

  const fixed = (each: Case, search: Search): Search => {
    const placement = placements.get(each);
    let stored: ReadonlyMap<string, Row | undefined> | undefined;
    if (placement)
      visitHits(
        requiredHits(search).query,
        scopeOn(placement.state, placement.inputs, reading),
        ({ rows }) => {
          stored = new Map(rows);
          return false;
        },
      );
    const fix = ({ column, value, varies }: SetValue): SetValue => ({
      column,
      value: (varies ? stored?.get(column.alias)?.get(column.column) : undefined) ?? value,
    });
    return { ...search, set: search.set?.map(fix) };
  };
  const withFixed = (each: Case): Case => ({
    ...each,
    steps: each.steps.map((step) => (step.kind === 'search' && hasVarying(step) ? fixed(each, step) : step)),
  });
  return { ...model, cases: model.cases.map((each) => (affected.includes(each) ? withFixed(each) : each)) };
}
