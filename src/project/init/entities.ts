import type { DataSource, EntitySchema } from 'typeorm';
import { InputError } from '../../model/problem';
import { isTypeormObject } from '../../typeorm/identity';
import { glob } from '../globs';
import { exportsOf, type Export } from '../modules';
import { sourcesWith, type ProjectFacts } from './project-facts';

export interface FoundEntity extends Export {
  /** The name to import it by. */
  readonly identifier: string;
  /** A table of its own, as opposed to a view or a child of another entity. */
  readonly regular: boolean;
  readonly relations: number;
}

function asEntity(exported: Export): FoundEntity[] {
  const found = (name: string, type: string, count: number): FoundEntity[] => {
    const identifier = exported.name === 'default' ? name.replace(/\W/g, '_') : exported.name;
    return [{ ...exported, identifier, regular: type === 'regular', relations: count }];
  };
  if (isTypeormObject(exported.value, 'EntitySchema')) {
    const { options } = exported.value as EntitySchema;
    return found(options.name, options.type ?? 'regular', Object.keys(options.relations ?? {}).length);
  }
  const { declaredEntity } =
    require('../../typeorm/declarations') as typeof import('../../typeorm/declarations');
  const declared = declaredEntity(exported.value);
  return declared ? found(declared.name, declared.type, declared.relations) : [];
}

/** The entities that the project's files export. Only files that declare one are loaded. */
export async function findEntities(facts: ProjectFacts): Promise<FoundEntity[]> {
  const files = sourcesWith(facts, /@(Child|View)?Entity\(|new (\w+\.)?EntitySchema\b/);
  const found: FoundEntity[] = [];
  for (const file of files) found.push(...(await exportsOf(file)).flatMap(asEntity));
  return found.filter((entity, at) => found.findIndex(({ value }) => value === entity.value) === at);
}

function listedIn({ options }: DataSource): unknown[] {
  return Object.values(options.entities ?? []);
}

/** Those of the entities that the data source lists, or whose files its globs match. */
export function entitiesOf(dataSource: DataSource, entities: readonly FoundEntity[]): FoundEntity[] {
  const listed = listedIn(dataSource);
  const patterns = listed.filter((each) => typeof each === 'string');
  const matched = glob(patterns, process.cwd());
  return entities.filter(({ value, file }) => listed.includes(value) || matched.includes(file));
}

/** Globs such as `dist/**` give other classes than those that scenarios and tests import. */
export function missesSources(dataSource: DataSource, entities: readonly FoundEntity[]): boolean {
  const hasGlobs = listedIn(dataSource).some((each) => typeof each === 'string');
  return hasGlobs && entitiesOf(dataSource, entities).length === 0;
}

/** The plainest entity, for a first scenario. */
export function chooseEntity(entities: readonly FoundEntity[]): FoundEntity {
  const [chosen] = entities
    .filter(({ regular }) => regular)
    .sort((left, right) => left.relations - right.relations);
  if (chosen) return chosen;
  const fix = 'Export a class marked with @Entity(), list it in the data source, and run init again.';
  throw new InputError([{ cause: 'Found no entity to write a first scenario for.', fix }]);
}
