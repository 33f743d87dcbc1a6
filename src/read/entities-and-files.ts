import type { DataSource } from 'typeorm';
import { sourcesOf, type Model } from '../model/case';
import { InputError, type Problem } from '../model/problem';
import type { Entities } from './entities';
import { readUnmappedTables } from './entities/unmapped-tables';
import { readModelFiles } from './model-file';

export interface EntitiesAndFiles {
  /** With the tables that have no entity and that the files name. */
  readonly entities: Entities;
  /** The files' cases, and the entities' schema as their tables narrow it. Empty if there are mistakes. */
  readonly model: Model;
  readonly mistakes: readonly Problem[];
}

async function readOn(paths: readonly string[], entities: Entities): Promise<EntitiesAndFiles> {
  const none = { schema: entities.schema, cases: [] };
  try {
    return { entities, model: paths.length > 0 ? await readModelFiles(paths, entities) : none, mistakes: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { entities, model: none, mistakes: error.problems };
  }
}

/**
 * Reads model files on a data source's tables. A table with no entity joins the schema only if a file names it,
 * since seeding leaves alone the tables outside the schema.
 */
export async function readFilesOnEntities(
  paths: readonly string[],
  entities: Entities,
  dataSource: DataSource,
): Promise<EntitiesAndFiles> {
  const usual = await readOn(paths, entities);
  if (usual.mistakes.length === 0) return usual;
  const { names, closures, add } = await readUnmappedTables(dataSource, entities);
  const whole = await readOn(paths, add(names));
  if (whole.mistakes.length > 0) return { ...usual, mistakes: whole.mistakes };

  const { cases, schema } = whole.model;
  const searched = cases
    .flatMap(({ steps }) => steps)
    .flatMap((step) => Array.from(sourcesOf(step).values(), ({ table }) => ({ table, place: step.place })));
  const mistakes = searched
    .filter(({ table }) => closures.has(table))
    .map(({ table, place }) => ({
      place,
      cause: `${table} is the closure table of ${closures.get(table)}: it has no entity, and its rows follow from the tree's`,
      fix: `Search ${closures.get(table)}, and join it to itself on its parent.`,
    }));
  if (mistakes.length > 0) return { ...usual, mistakes };
  const isNamed = (name: string): boolean =>
    searched.some(({ table }) => table === name) || schema.get(name) !== whole.entities.schema.get(name);
  return readOn(paths, add(names.filter(isNamed)));
}
