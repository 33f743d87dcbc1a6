import { existsSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { formatOf, slashed } from '../files';
import type { Export } from '../modules';
import type { FoundEntity } from './entities';
import type { RunnerName } from './runner';

export type Importable = Pick<Export, 'file' | 'name'>;

export function quoted(text: string): string {
  return `'${JSON.stringify(text).slice(1, -1).replaceAll("'", "\\'")}'`;
}

/** How the file `into` names another in an import. */
export function specifierOf(file: string, into: string): string {
  const path = slashed(relative(dirname(into), file)).replace(/ts$/, 'js');
  const specifier = formatOf(into) === 'module' ? path : path.replace(/\.js$/, '');
  return specifier.startsWith('../') ? specifier : `./${specifier}`;
}

function importLine({ file, name }: Importable, identifier: string, into: string): string {
  const binding =
    name === 'default' ? identifier : `{ ${name === identifier ? '' : `${name} as `}${identifier} }`;
  return `import ${binding} from ${quoted(specifierOf(file, into))};`;
}

/** The file that `configText` is for. */
export const NEW_CONFIG = 'typeorm-scenarios.config.cjs';

export function configText(
  paths: Readonly<Partial<Record<'dataSource' | 'scenarios' | 'plan' | 'envPath', string>>>,
): string {
  const lines = Object.entries(paths).map(([key, path]) => `  ${key}: ${quoted(slashed(path))},`);
  // A plan that exists was solved without it, and is to stay up to date.
  if (!existsSync(paths.plan ?? ''))
    lines.push(
      '  // Adds rows that only just match or miss, which catch faulty queries.',
      '  boundary: true,',
    );
  return `/** @type {import('typeorm-scenarios').Config} */
module.exports = {
${lines.join('\n')}
};
`;
}

export const MOCHA_SETTINGS = `{
  "require": ["typeorm-scenarios/register"],
  "extension": ["ts", "js", "cjs", "mjs"]
}
`;

/** A data source's options as source text, and the imports that they need. */
export interface OptionsText {
  readonly options: readonly string[];
  readonly imports: readonly string[];
}

/** The options of a data source that another file exports. */
export function optionsFrom(base: Importable, into: string): OptionsText {
  return { options: ['...base.options'], imports: [importLine(base, 'base', into)] };
}

export function dataSourceText(
  file: string,
  { options, imports }: OptionsText,
  entities: readonly FoundEntity[],
): string {
  const isFirst = (identifier: string, at: number): boolean =>
    entities.findIndex((entity) => entity.identifier === identifier) === at;
  const names = entities.map(({ identifier }, at) =>
    isFirst(identifier, at) ? identifier : `${identifier}${at}`,
  );
  return `import 'reflect-metadata';
import { DataSource } from 'typeorm';
${[...imports, ...entities.map((entity, at) => importLine(entity, names[at] ?? '', file))].join('\n')}

// The database that scenarios are seeded into and tested on.
export default new DataSource({
${options.map((option) => `  ${option},`).join('\n')}
  entities: [${names.join(', ')}],
});
`;
}

export function scenarioName(entity: FoundEntity): string {
  return `${entity.identifier}Scenario`;
}

export function scenarioText(file: string, entity: FoundEntity): string {
  return `import { Case, Scenario, type Path } from 'typeorm-scenarios';
${importLine(entity, entity.identifier, file)}

@Scenario()
export class ${scenarioName(entity)} {
  @Case()
  exists({ db }: Path) {
    // Add conditions as you would for findBy. Everything else is filled in.
    const found = db.some(${entity.identifier}, {});
    return { found };
  }
}
`;
}

export interface TestParts {
  readonly runner: RunnerName;
  readonly dataSource: Importable & { readonly promised: boolean };
  readonly entity: FoundEntity;
  readonly scenarioFile: string;
}

export function testText(file: string, { runner, dataSource, entity, scenarioFile }: TestParts): string {
  const scenario = scenarioName(entity);
  const hasExpect = runner === 'jest' || runner === 'vitest';
  const imports = [
    ...(hasExpect ? [] : ["import { ok } from 'node:assert';"]),
    ...(runner === 'vitest' ? ["import { expect } from 'vitest';"] : []),
    `import { describeScenarios } from 'typeorm-scenarios/${runner}';`,
    importLine(dataSource, 'dataSource', file),
    importLine(entity, entity.identifier, file),
    importLine({ file: scenarioFile, name: scenario }, scenario, file),
  ];
  const checks = hasExpect
    ? ['expect(rows.found).toBeDefined();', 'expect(count).toBeGreaterThan(0);']
    : ['ok(rows.found);', 'ok(count > 0);'];
  return `${imports.join('\n')}

describeScenarios(dataSource, (test) => {
  test(${scenario}, 'exists', async ({ rows }) => {
    const count = await ${dataSource.promised ? '(await dataSource)' : 'dataSource'}.getRepository(${entity.identifier}).count();
    ${checks.join('\n    ')}
  });
});
`;
}
