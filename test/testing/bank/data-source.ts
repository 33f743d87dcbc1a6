import { DataSource, type DataSourceOptions } from 'typeorm';
import { entities } from './entities';

export const options = { ...JSON.parse(process.env.BANK ?? '{}'), entities } as DataSourceOptions;

export const dataSource = new DataSource(options);
