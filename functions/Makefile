# For `sam build`. Dependencies are in the layer, so a function is only its own source.
build-DigestFunction: FOLDER = digest
build-HealthFunction: FOLDER = health

build-DigestFunction build-HealthFunction:
	mkdir -p "$(ARTIFACTS_DIR)/$(FOLDER)"
	cp $(FOLDER)/*.py "$(ARTIFACTS_DIR)/$(FOLDER)"
