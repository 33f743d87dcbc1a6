import type { DataSource, EntitySchema } from 'typeorm';
import { InputError } from '../../model/problem';
import { exportsOf, isTypeormObject, type Export } from '../modules';
import { sourcesWith, type Survey } from './survey';

export interface FoundEntity extends Export {
  /** The name to import it by. */
  readonly identifier: string;
  /** A table of its own, as opposed to a view or a child of another entity. */
  readonly regular: boolean;
  readonly relations: number;
}

function asEntity(exported: Export): FoundEntity[] {
  const { getMetadataArgsStorage } = require('typeorm') as typeof import('typeorm');
  const { tables, relations } = getMetadataArgsStorage();
  const found = (name: string, type: string, count: number): FoundEntity[] => {
    const identifier = exported.name === 'default' ? name.replace(/\W/g, '_') : exported.name;
    return [{ ...exported, identifier, regular: type === 'regular', relations: count }];
  };
  if (isTypeormObject(exported.value, 'EntitySchema')) {
    const { options } = exported.value as EntitySchema;
    return found(options.name, options.type ?? 'regular', Object.keys(options.relations ?? {}).length);
  }
  const table = tables.find(({ target }) => target === exported.value);
  if (typeof table?.target !== 'function') return [];
  return found(
    table.target.name,
    table.type,
    relations.filter(({ target }) => target === table.target).length,
  );
}

/** The entities that the project's files export. Only files that declare one are loaded. */
export async function findEntities(survey: Survey): Promise<FoundEntity[]> {
  const files = sourcesWith(survey, /@(Child|View)?Entity\(|new (\w+\.)?EntitySchema\b/);
  const found: FoundEntity[] = [];
  for (const file of files) found.push(...(await exportsOf(file)).flatMap(asEntity));
  return found.filter((entity, at) => found.findIndex(({ value }) => value === entity.value) === at);
}

/** The plainest entity that the data source has, for a first scenario. */
export function chooseEntity(entities: readonly FoundEntity[], dataSource?: DataSource): FoundEntity {
  const listed: unknown[] = Object.values(dataSource?.options.entities ?? []);
  const hasGlobs = !dataSource || listed.some((each) => typeof each === 'string');
  const [chosen] = entities
    .filter(({ regular, value }) => regular && (hasGlobs || listed.includes(value)))
    .sort((left, right) => left.relations - right.relations);
  if (chosen) return chosen;
  const fix = 'Export a class marked with @Entity(), list it in the data source, and run init again.';
  throw new InputError([{ cause: 'Found no entity to write a first scenario for.', fix }]);
}
