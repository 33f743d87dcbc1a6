// Lets `require` load the TypeScript of this checkout. Each solver thread runs this file too, so it loads swc
// only for a file that is not in its cache. @swc-node/register takes 0.3 s to start in every thread.
const { createHash, randomUUID } = require('node:crypto');
const fs = require('node:fs');
const { join } = require('node:path');

const CACHE = join(__dirname, '../../node_modules/.cache/test-sources');

/** The same choices as tsconfig.json makes. */
const OPTIONS = {
  swcrc: false,
  sourceMaps: 'inline',
  inlineSourcesContent: false,
  module: { type: 'commonjs' },
  jsc: {
    target: 'es2023',
    keepClassNames: true,
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
  },
};
const SETTINGS = JSON.stringify([OPTIONS, require('@swc/core/package.json').version]);

function compile(filename) {
  const source = fs.readFileSync(filename, 'utf8');
  const cached = join(
    CACHE,
    createHash('sha256').update(`${SETTINGS}\0${filename}\0${source}`).digest('hex'),
  );
  if (fs.existsSync(cached)) return fs.readFileSync(cached, 'utf8');
  const { code } = require('@swc/core').transformSync(source, { ...OPTIONS, filename });
  // Renamed into place, so that another worker never reads half a file.
  const draft = join(CACHE, randomUUID());
  fs.mkdirSync(CACHE, { recursive: true });
  fs.writeFileSync(draft, code);
  fs.renameSync(draft, cached);
  return code;
}

process.setSourceMapsEnabled(true);
require.extensions['.ts'] = (module, filename) => module._compile(compile(filename), filename);

// Tests solve in their own process, and keep both cores busy, so they gain from the command's settings of V8.
require('../../src/cli/tuning');
// With no core to spare, optimising later and collecting garbage on one thread save a tenth of the time. Node 22 lacks this flag.
if (parseInt(process.versions.node) < 22) require('node:v8').setFlagsFromString('--interrupt-budget=1000000');
