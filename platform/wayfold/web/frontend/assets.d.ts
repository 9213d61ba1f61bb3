/// <reference lib="es2024.collection" />
declare module "*.css";
