import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type TS from 'typescript';
import { InputError } from '../../model/problem';
import { findUp, readText, shortPath } from '../files';
import { dependsOn, sourcesWith, type ProjectFacts } from './project-facts';
import type { OptionsText } from './templates';

/** The file that TypeORM's CLI is given in a script, or else one that exports a new DataSource. */
export function findDataSource(facts: ProjectFacts): string | undefined {
  const scripts = Object.values(facts.manifest.scripts ?? {}).join('\n');
  const [, named = ''] = /typeorm.*\s(?:-d|--dataSource)[ =]['"]?([^\s'"]+\.[cm]?ts)/.exec(scripts) ?? [];
  if (existsSync(named)) return resolve(named);
  const files = sourcesWith(
    facts,
    /^(export\b|module\.exports\b|(const|let|var) )(.*\n\s+(?=[?:]|new ))*.*\bnew (\w+\.)?DataSource\(/m,
  );
  return files.find((file) => /\btests?\b/i.test(shortPath(file))) ?? files[0];
}

/** Options that only Nest knows, or that do not say which database and tables are meant. */
const LEFT_OUT = /^(entities|autoLoadEntities|migrations\w*|subscribers|logg\w+|dropSchema|\w*retry\w*)$/i;
const GLOBALS = new Set(['process', 'Number', 'String', 'Boolean', 'parseInt', 'undefined']);

/** The options of `TypeOrmModule.forRoot({ ... })` as source text, if they can stand in another file. */
function nestOptions(file: string): string[] | undefined {
  const ts = require('typescript') as typeof TS;
  const source = ts.createSourceFile(file, readText(file), ts.ScriptTarget.Latest, true);
  const find = (node: TS.Node): TS.Expression | undefined =>
    ts.isCallExpression(node) && node.expression.getText() === 'TypeOrmModule.forRoot'
      ? node.arguments[0]
      : node.forEachChild(find);
  const needsScope = (node: TS.Node): boolean | undefined => {
    if (ts.isIdentifier(node)) return !GLOBALS.has(node.text);
    if (ts.isPropertyAccessExpression(node)) return needsScope(node.expression);
    return ts.isPropertyAssignment(node) ? needsScope(node.initializer) : node.forEachChild(needsScope);
  };
  const options = find(source);
  if (!options || !ts.isObjectLiteralExpression(options)) return undefined;
  const wanted = options.properties.filter(({ name }) => !LEFT_OUT.test(name?.getText() ?? ''));
  return wanted.some(needsScope) ? undefined : wanted.map((property) => property.getText());
}

const DRIVERS: Readonly<Record<string, readonly string[]>> = {
  pg: ["type: 'postgres'", "url: process.env.TEST_DATABASE_URL ?? 'postgres://localhost/test'"],
  mysql2: ["type: 'mysql'", "url: process.env.TEST_DATABASE_URL ?? 'mysql://root@localhost/test'"],
  'better-sqlite3': ["type: 'better-sqlite3'", "database: 'test.sqlite'"],
  sqlite3: ["type: 'sqlite'", "database: 'test.sqlite'"],
  'sql.js': ["type: 'sqljs'", "location: 'test.sqlite'"],
};

/** Nest's ConfigModule reads `.env` with dotenv, and no module runs before this data source. */
function envImports(options: readonly string[]): string[] {
  const isNeeded = options.join().includes('process.env') && existsSync('.env');
  return isNeeded && findUp('node_modules/dotenv', process.cwd()) ? ["import 'dotenv/config';"] : [];
}

/** The options of a data source for a project that exports none. */
export function newDataSourceOptions(facts: ProjectFacts): OptionsText {
  const [nestModule] = sourcesWith(facts, /TypeOrmModule\.forRoot\(/);
  const copied = nestModule === undefined ? undefined : nestOptions(nestModule);
  if (copied) return { options: copied, imports: envImports(copied) };
  const [, options] = Object.entries(DRIVERS).find(([driver]) => dependsOn(facts, driver)) ?? [];
  if (options) return { options: [...options, 'synchronize: true'], imports: [] };
  const fix = 'Name the file with -d, or install pg, mysql2, better-sqlite3 or sql.js and run init again.';
  throw new InputError([
    { cause: 'Found neither a file that exports a DataSource nor a database driver.', fix },
  ]);
}
