/** Says that tables or entities follow. */
export const SCHEMA_WORD =
  /data ?(?:model|base|dictionary|schema)|domain model|\b(?:db|erd|entit(?:y|ies)|entidad(?:e|es)?|tables?(?! of contents)|tablas?|tabelas?|tabellen?|collections?)\b|modelo de dat|datenmodell|数据(?:模型|库|表|字典)|資料(?:模型|庫|表)|表(?:结构|设计|$|[\s(（:：])|实体|テーブル|エンティティ|データモデル|테이블|엔티티|데이터 ?(?:모델|베이스)|스키마|bảng/i;
/** Says that the types under it are what a system stores. */
export const DATA_MODEL =
  /data ?models?|domain (?:models?|objects|class|design)|modelo de (?:dat|dom)|领域模型|ドメインモデル|도메인 모델|\bentit(?:y|ies)\b|database (?:schema|model|design)|数据模型|实体|データモデル|엔티티|데이터 모델/i;
/** Types that carry data about, and are not stored. */
export const TRANSIENT_TYPE =
  /(?:Dto|DTO|Request|Response|Input|Output|Props|Params|Options|Config|Result|Payload|Service|Repository|Repo|Controller|Handler|Manager|Facade|Factory|Adapter|Mapper|Dao|DAO|Impl|UseCase|Command|Component|ViewModel|Builder|Error|Exception|Filter|Query|View|State|Context|Create|Update|Data|Info)$|^(?:Create|Update|Base)/;
