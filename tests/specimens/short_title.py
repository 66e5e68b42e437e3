"""A few short titles, and settings small enough to learn them by heart at once."""

import polars as pl

from skuflow.tasks.short_title.settings import Options
from skuflow.tasks.task import Material
from tests.specimens.entities import tiny_encoder

RULE_BASED = {"truncation", "textrank"}
ROWS = [
    ("新款包邮华为智能拍照手机正品", "华为拍照手机", "HUAWEI/华为", "手机"),
    ("森马夏季男士宽松纯棉短袖百搭", "森马纯棉短袖", "森马", "纯棉短袖"),
    ("家用大号加厚塑料收纳箱特价", "塑料收纳箱", None, "塑料收纳箱"),
    ("小米家用厨房智能电饭煲4L", "小米智能电饭煲", "小米", "智能电饭煲"),
    ("东北新米五常大米5kg真空", "五常大米", None, "五常大米"),
    ("sony无线运动蓝牙耳机黑色", "sony蓝牙耳机", "sony", "蓝牙耳机"),
]


def material():
    rows = pl.DataFrame(ROWS, schema=["title", "short_title", "brand", "commodity"], orient="row")
    rows = rows.with_columns(item_id=pl.lit(None, pl.String), source=pl.lit("specimen"), line=pl.int_range(pl.len()))
    corpus = pl.DataFrame({"title": ["华为智能手机新款", "男士纯棉短袖夏季", "家用塑料收纳箱"]})
    return Material(train=rows, dev=rows, options=Options(), extras={"corpus": corpus})


def changes(model, folder):
    if model in RULE_BASED:
        return {}
    tiny = {"epochs": 25, "patience": 25, "batch_size": 6, "learning_rate": 0.03, "cpu_bf16": False}
    if model in ("bert", "small_teacher"):
        committee = changes("fast_alone", folder) | {"members": 1 + (model == "bert")}
        return tiny | {"encoder": tiny_encoder(folder), "epochs": 15, "copies": 3, "committee": committee}
    tiny |= {"dropout": 0.0, "hidden_size": 16}
    if model.startswith("fast"):
        encoder = None if model == "fast_alone" else tiny_encoder(folder)
        return tiny | {
            "encoder": encoder,
            "epochs": 12,
            "dilations": [1, 2],
            "copies": 3,
            "gram_dropout": 0.0,
            "brand_weight": 1.0,
        }
    tiny |= {"embedding_size": 32, "hide_words": 0.0}
    if "ptr" in model or "pointer" in model:
        return tiny | {"epochs": 40, "patience": 40, "hide_tokens": 0.0, "hide_columns": 0.5, "learning_rate": 0.02}
    return tiny | ({"top_words": 4} if model == "ers_net_s" else {})
