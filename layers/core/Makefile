# `sam build` runs this in a copy of the folder, so the project is found from this file's own path.
build-CoreLayer:
	$(MAKE) --no-print-directory -C "$$(dirname "$(strip $(MAKEFILE_LIST))")/../.." layer
