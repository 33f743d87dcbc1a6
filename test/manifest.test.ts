import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { expect } from 'chai';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { CHECKOUT } from './support/project';

const read = (file: string) => readFileSync(join(CHECKOUT, file), 'utf8');

/** The packages that the built code and its declarations load. */
function importedPackages() {
  const specifiers = globSync('dist/{src,decorators}/**/*.{js,mjs,ts,mts}', { cwd: CHECKOUT }).flatMap(
    (file) => [
      ...ts.preProcessFile(read(file), true, true).importedFiles.map(({ fileName }) => fileName),
      ...Array.from(read(file).matchAll(/require\.resolve\(['"`]([\w@][^'"`]*)/g), ([, name = '']) => name),
    ],
  );
  const external = specifiers.filter((each) => !each.startsWith('.') && !isBuiltin(each));
  return new Set(external.map((each) => each.split('/', each.startsWith('@') ? 2 : 1).join('/')));
}

describe('package.json', () => {
  const manifest = JSON.parse(read('package.json'));

  it('declares each package that is imported, and no dependency that is not', () => {
    const imported = [...importedPackages()];
    const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
    expect(imported.filter((name) => name !== manifest.name && !declared.includes(name))).to.deep.equal([]);
    expect(Object.keys(manifest.dependencies).filter((name) => !imported.includes(name))).to.deep.equal([]);
  });

  it('makes users install no peer but TypeORM and what it needs', () => {
    const peers = Object.keys(manifest.peerDependencies);
    const required = peers.filter((name) => !manifest.peerDependenciesMeta[name]?.optional);
    expect(required).to.have.members(['reflect-metadata', 'typeorm']);
  });
});
