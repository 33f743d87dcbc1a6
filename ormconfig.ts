import 'reflect-metadata';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { Coupon } from './seeds/entities/coupon';
import { Customer } from './seeds/entities/customer';
import { Employee } from './seeds/entities/employee';
import { Order } from './seeds/entities/order';
import { OrderLine } from './seeds/entities/order-line';
import { Product } from './seeds/entities/product';
import { Review } from './seeds/entities/review';

function connection(url: string | undefined): DataSourceOptions {
  if (!url) return { type: 'sqljs', location: 'shop.sqlite', autoSave: true };
  if (/^postgres(ql)?:/.test(url)) return { type: 'postgres', url };
  if (/^(mysql|mariadb):/.test(url)) return { type: 'mysql', url };
  throw new Error('DATABASE_URL must start with postgres://, mysql:// or mariadb://');
}

export default new DataSource({
  ...connection(process.env.DATABASE_URL),
  entities: [Coupon, Customer, Employee, Order, OrderLine, Product, Review],
  synchronize: true,
});
