apiVersion: v2
name: tensord
description: Tensor operations over HTTP
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
