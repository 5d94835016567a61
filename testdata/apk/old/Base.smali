.class public Lcom/example/Base;
.super Landroid/app/Activity;

.method public run()V
    .registers 4
    nop
    return-void
.end method
