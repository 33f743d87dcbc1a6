// typeorm-scenarios/register without its hooks for ES modules, which a warm process could not take off again.
require('../../dist/src/project/typescript/hooks').hookRequire();
